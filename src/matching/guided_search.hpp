// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Compares each feature with those near the place that is predicted for it, and settles the claims
// that the pieces of a model make on the features.

#ifndef OPENCV_SVMCV_GUIDED_SEARCH_HPP
#define OPENCV_SVMCV_GUIDED_SEARCH_HPP

#include "../base/grid.hpp"
#include "../base/model.hpp"
#include "blind_search.hpp"

namespace cv {
namespace svmcv {

inline bool hasEpipolarLines(const Model& model)
{
    return model.geometry.binding && model.geometry.kind == GEOMETRY_GENERAL;
}

//! Features sorted into about as many cells, so that a row of a box is one run of them.
class FeatureGrid
{
public:
    //! `places` are of all features, in working units, and `listed` are those to sort.
    FeatureGrid(const std::vector<Point2f>& places, const std::vector<int>& listed, Size2f extent);

    float spacing() const { return grid_.side(); }

    //! Calls visit(feature, place) for at most `most` features of the cells that meet the box.
    template <typename Visit>
    void forEachNear(const Box& box, int most, const Visit& visit) const
    {
        const int left = grid_.columnOf(box.left), right = grid_.columnOf(box.right);
        for (int row = grid_.rowOf(box.top), last = grid_.rowOf(box.bottom); row <= last; ++row)
        {
            const int* starts = &cells_.starts[static_cast<size_t>(row) * grid_.columns];
            const int begin = starts[left], count = std::min(starts[right + 1] - begin, most);
            for (int k = begin; k < begin + count; ++k)
                visit(cells_.order[k], places_[k]);
            most -= std::max(count, 0);
        }
    }

private:
    Grid grid_;
    Buckets cells_;               //!< of feature numbers
    std::vector<Point2f> places_; //!< in the same order
};

class GuidedSearch
{
public:
    //! `blind` is the model's input, of which it kept some. A `threshold` above 0 bounds the
    //! residuals under the views, in the caller's pixels.
    GuidedSearch(const FeaturePair& features, const Rarity& rarity, const Model& model,
                 const std::vector<Link>& blind, double threshold);

    //! In the model's working units.
    Point2f place(int image, int feature) const { return places_[image][feature]; }
    Pairs pairsOf(const std::vector<Link>& links) const;

    //! Weighs a piece's blind links, and adds those that its view predicts and the descriptors
    //! support.
    void followView(int piece, std::vector<Link>& links) const;

    //! For the sources without a link, adds those on their epipolar lines, near where the nearest
    //! link puts them. This reaches what is too rough for a view. The model has a fundamental
    //! matrix.
    //! @param guiding For each piece, whether its links may guide.
    void followEpipolarLines(const std::vector<uchar>& guiding, std::vector<Link>& links) const;

private:
    //! Where a source's partner is sought.
    struct Window
    {
        int source, piece;
        Point2f centre;
        float radius2, scale2; //!< the latter is of the prediction's error
    };

    void follow(const std::vector<Window>& windows, std::vector<Link>& links) const;
    std::vector<Link> search(const Window* windows, int count) const;
    void keepInliers(std::vector<Link>& links) const;

    const FeaturePair& features_;
    const Rarity& rarity_;
    const Model& model_;
    float maxCostFactor_; //!< of a guided link, per Rarity::lastCost()
    float maxRadius2_;    //!< of a view's windows: further away lie other features
    Both<std::vector<Point2f>> places_;
    FeatureGrid sources_, targets_;
    Grid regions_;                //!< of image 1; 3 x 3 of them hold a small sample of features
    std::vector<int> population_; //!< the sources in each region
};

struct Pairing
{
    //! By source, and then by sheet. Within a sheet they are one to one, and two sheets share a
    //! feature only if one of them is a copy.
    std::vector<Link> links;

    bool hasCopies = false; //!< image 2 shows something of image 1 more than once
};

//! Adds guided links to the blind ones that the model kept. The other blind ones have NO_PIECE.
Pairing pairFeatures(const FeaturePair& features, const GuidedSearch& guided, const Model& model,
                     const std::vector<Link>& blind);

} // namespace svmcv
} // namespace cv

#endif
