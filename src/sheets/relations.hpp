// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// How the pieces that a search found relate to each other.

#ifndef OPENCV_SVMCV_RELATIONS_HPP
#define OPENCV_SVMCV_RELATIONS_HPP

#include "../base/piece.hpp"

namespace cv {
namespace svmcv {

enum Relation
{
    APART,
    JOINED, //!< they meet at a crease, or lie in one plane
    LAYERED //!< they take the same region to different places, so no one surface holds both
};

class Relations
{
public:
    Relations(const std::vector<Piece>& pieces, const std::vector<Pairs>& members);

    //! Lists those of the pieces that are close enough in either image to matter below.
    void listNeighbours(int piece, const std::vector<int>& others,
                        std::vector<int>& neighbours) const;

    //! A redundant piece lies within stronger pieces in both images, and is either their near
    //! misses, which scatter, or a repeated pattern, which matches their keypoints a second time.
    //! Another copy of an object is elsewhere in one image, and a mover or an overlay has keypoints
    //! of its own.
    bool isRedundant(int piece, const std::vector<int>& stronger) const;

    Relation between(int stronger, int weaker);

private:
    //! A piece as seen in one image.
    struct Footprint
    {
        PairSpan members, probes;
        Box box, surroundings;
        float spacing;
    };

    //! The shares of a piece's members that lie among the others', and on one of their keypoints.
    static Vec2f overlapOf(const std::vector<Footprint>& footprints, int piece,
                           const std::vector<int>& others);

    float commonNoise2(int a, int b) const;
    Pairs listFacing(int stronger, int weaker);
    bool meet(int stronger, int weaker);
    bool shareHomography(int stronger, int weaker);

    const std::vector<Piece>& pieces_;
    std::vector<Footprint> footprints_[2];
    float strongest_ = 0;
    Pairs probes_;
    Errors errors_, otherErrors_;
    Pairs both_;
};

} // namespace svmcv
} // namespace cv

#endif
