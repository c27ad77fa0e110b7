// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// The matches that are found without regard to place. Views are learnt from these alone, since a
// guided match agrees with them by construction.

#ifndef OPENCV_SVMCV_EVIDENCE_HPP
#define OPENCV_SVMCV_EVIDENCE_HPP

#include "blind_search.hpp"
#include "link.hpp"

namespace cv {
namespace svmcv {

class Evidence
{
public:
    //! Seeks the partners of image 1's features: of a sample, if there are very many.
    explicit Evidence(const FeaturePair& features);

    const std::vector<Link>& links() const { return links_; }
    const std::vector<int>& sought() const { return sought_; }
    const std::vector<Shortlist>& shortlists() const { return shortlists_; }

    //! Seeks the features beyond the sample that are in none of the links. False if none is worth
    //! it.
    bool seekRest(const std::vector<Link>& explained);

    //! The same for those of image 2. A shortlist holds only a few copies of a feature, but any
    //! number show from this side.
    void seekCopies(const std::vector<Link>& explained);

private:
    float ratioOf(float cost, float otherCost) const;
    void add(int source, int target, float cost, float ratio);
    void listLinks();
    std::vector<int> listOpen(int image, const std::vector<Link>& explained) const;

    const FeaturePair& features_;
    std::vector<int> sought_;           //!< features of image 1, in order
    std::vector<Shortlist> shortlists_; //!< of all features of image 1
    std::vector<Link> links_;
};

} // namespace svmcv
} // namespace cv

#endif
