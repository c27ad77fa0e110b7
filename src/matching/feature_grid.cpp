// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "feature_grid.hpp"

namespace cv {
namespace svmcv {

Cells::Cells(Size2f extent, size_t count)
{
    const float wanted = static_cast<float>(std::max<size_t>(count, 1));
    // The second term is for features along a line, and the third for those on one spot.
    side = std::max(
        {std::sqrt(extent.area() / wanted), std::max(extent.width, extent.height) / wanted, 1.f});
    perUnit = 1 / side;
    columns = cvCeil(extent.width * perUnit) + 2;
    rows = cvCeil(extent.height * perUnit) + 2;
}

FeatureGrid::FeatureGrid(const std::vector<Point2f>& places, const std::vector<int>& listed,
                         Size2f extent)
    : cells_(extent, listed.size()), starts_(static_cast<size_t>(cells_.rows) * cells_.columns + 1),
      entries_(listed.size())
{
    Array<int> cells(listed.size());
    for (size_t k = 0; k < listed.size(); ++k)
        cells[k] = cells_.cellOf(places[listed[k]]);
    for (const int cell : cells)
        ++starts_[cell];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (size_t k = listed.size(); k-- > 0;)
        entries_[--starts_[cells[k]]] = {places[listed[k]], listed[k]};
}

} // namespace svmcv
} // namespace cv
