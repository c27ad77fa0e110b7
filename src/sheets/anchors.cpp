// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "anchors.hpp"

namespace cv {
namespace svmcv {
namespace {

//! Keypoints closer than this describe the same pixels, so a view cannot learn finer detail.
const float MIN_SPACING = 20;

} // namespace

void Anchors::place(const PairSpan& members, const View& view, const Errors& errors, int wanted,
                    int least)
{
    const Box box = boundsOf(members);
    const float width = box.right - box.left, height = box.bottom - box.top;
    const float count = static_cast<float>(wanted);
    spacing =
        std::max({std::sqrt(width * height / count), std::max(width, height) / count, MIN_SPACING});
    // Matches that fill little of their box leave room for finer cells.
    const int filled = fillCells(members, errors, box);
    if (3 * filled < 2 * wanted && spacing > MIN_SPACING && members.size > 6 * filled)
    {
        spacing = std::max(spacing * std::sqrt(static_cast<float>(std::max(filled, 1)) / count),
                           std::max(spacing / 3, MIN_SPACING));
        fillCells(members, errors, box);
    }

    const int largest =
        std::max_element(cells_.begin(), cells_.end(), [](const Cell& a, const Cell& b) {
            return a.count < b.count;
        })->count;
    samples.resize(static_cast<int>(cells_.size()));
    matches.clear();
    for (const Cell& cell : cells_)
        if (cell.count >= std::min(largest, least))
        {
            const float scale = 1 / cell.weight;
            samples.set(static_cast<int>(matches.size()), cell.x * scale, cell.y * scale,
                        cell.u * scale, cell.v * scale);
            matches.push_back(static_cast<float>(cell.count));
        }
    const int size = static_cast<int>(matches.size());
    samples.resize(size);

    // Averaging errors, not targets, keeps the curvature that the view has within a cell.
    kernels().predict(view.span(), samples.x(), samples.y(), size, roomFor(scratch_.u, size),
                      roomFor(scratch_.v, size), roomFor(scratch_.distance2, size));
    centre = Point2f();
    for (int i = 0; i < size; ++i)
    {
        centre += Point2f(samples.x()[i], samples.y()[i]) / static_cast<float>(size);
        samples.u()[i] += scratch_.u[i];
        samples.v()[i] += scratch_.v[i];
    }
}

//! Returns the number of cells with two matches or more.
int Anchors::fillCells(const PairSpan& members, const Errors& errors, const Box& box)
{
    const int columns = std::max(cvRound((box.right - box.left) / spacing), 1);
    const int rows = std::max(cvRound((box.bottom - box.top) / spacing), 1);
    const float scaleX = static_cast<float>(columns) / ((box.right - box.left) * 1.001f + 1);
    const float scaleY = static_cast<float>(rows) / ((box.bottom - box.top) * 1.001f + 1);
    cells_.assign(static_cast<size_t>(rows) * columns, Cell());
    for (int i = 0; i < members.size; ++i)
    {
        Cell& cell = cells_[static_cast<int>((members.y[i] - box.top) * scaleY) * columns +
                            static_cast<int>((members.x[i] - box.left) * scaleX)];
        const float w = errors.weight[i];
        cell.weight += w;
        cell.x += w * members.x[i];
        cell.y += w * members.y[i];
        cell.u += w * errors.u[i];
        cell.v += w * errors.v[i];
        ++cell.count;
    }
    return static_cast<int>(std::count_if(cells_.begin(), cells_.end(),
                                          [](const Cell& cell) { return cell.count >= 2; }));
}

} // namespace svmcv
} // namespace cv
