// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Compares each feature with those near the place that is predicted for it.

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

//! A partner's error from its prediction follows Student's t with 4 degrees of freedom, so the
//! penalty is 3 ln(1 + (error / scale)^2) nats. The scale is a view's noise, or this many working
//! units. It does not grow away from the anchors, where a neighbour of the partner is soon
//! likelier.
const float MIN_ERROR_SCALE = 2;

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

    //! Sets the errors and supports of a piece's blind links.
    void weigh(int piece, std::vector<Link>& links) const;

    //! To a piece's blind links, adds those that its view predicts and the descriptors support.
    //! @param settled For each source, the sheet in which it needs no other link, or 0.
    void followView(int piece, const std::vector<int>& settled, std::vector<Link>& links) const;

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
        float radius2; //!< 0 for no search
        float scale2;  //!< of the prediction's error
    };

    void placeByView(int piece, Window* windows, int count) const;
    std::vector<Link> listCandidates(const Window* windows, int count) const;
    std::vector<Link> search(const Window* windows, int count) const;
    void keepInliers(std::vector<Link>& links) const;
    void admit(const std::vector<std::vector<Link>>& candidates, std::vector<Link>& links) const;

    const FeaturePair& features_;
    const Rarity& rarity_;
    const Model& model_;
    float maxCostFactor_; //!< of a guided link, per Rarity::lastCost()
    float maxRadius2_;
    Both<std::vector<Point2f>> places_;
    FeatureGrid sources_, targets_;
    Grid regions_;                //!< of image 1
    std::vector<int> population_; //!< the sources in each region
};

} // namespace svmcv
} // namespace cv

#endif
