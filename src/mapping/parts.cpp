// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "parts.hpp"

#include "../base/tolerance.hpp"
#include "../geometry/answer.hpp"

namespace cv {
namespace svmcv {
namespace {

//! A match is a member up to this many of the view's radii, which covers its drift.
const float MEMBER_RADII = 2;

void keepAgreeing(const View& view, Pairs& members, Errors& errors)
{
    errors.measure(view, members.span());
    const float limit2 = square(MEMBER_RADII) * squaredRadius(view.tolerance, 0);
    std::vector<int> agreeing;
    for (int i = 0; i < members.size(); ++i)
        if (errors.error2[i] <= limit2)
            agreeing.push_back(i);
    members.gather(members.span(), agreeing.data(), static_cast<int>(agreeing.size()));
}

//! Quickhull: appends `from`, and the corners beyond the edge from there to `to`. Reorders points.
void appendCorners(Point2f from, Point2f to, Point2f* first, Point2f* last,
                   std::vector<Point2f>& hull)
{
    const Point2d start = from, edge = Point2d(to) - start;
    Point2f corner;
    double furthest = 0;
    Point2f* beyond = first;
    for (Point2f* point = first; point != last; ++point)
    {
        const double height = (Point2d(*point) - start).cross(edge);
        if (height > furthest && *point != to)
        {
            furthest = height;
            corner = *point;
        }
        std::swap(*point, *beyond);
        beyond += height > 0;
    }
    if (furthest == 0)
        return hull.push_back(from);
    appendCorners(from, corner, first, beyond, hull);
    appendCorners(corner, to, first, beyond, hull);
}

} // namespace

Model invertModel(Model model)
{
    std::swap(model.frame1, model.frame2);
    for (Piece& piece : model.pieces)
    {
        View forward = piece.backward();
        piece.setBackward(std::move(piece.forward));
        piece.forward = std::move(forward);
    }
    Pairs& kept = model.kept;
    std::swap_ranges(kept.x(), kept.x() + kept.size(), kept.u());
    std::swap_ranges(kept.y(), kept.y() + kept.size(), kept.v());
    model.geometry = invertGeometry(std::move(model.geometry));
    return model;
}

Model extractSheet(const Model& model, int sheet)
{
    Model part;
    part.frame1 = model.frame1;
    part.frame2 = model.frame2;
    part.sheets = 1;
    part.threshold = model.threshold;
    part.inputSize = model.inputSize;
    part.geometry = model.geometry;

    std::vector<int> number(model.pieces.size(), -1), kept;
    for (size_t p = 0; p < model.pieces.size(); ++p)
        if (model.pieces[p].sheet == sheet)
        {
            number[p] = static_cast<int>(part.pieces.size());
            part.pieces.push_back(model.pieces[p]);
            part.pieces.back().sheet = 1;
        }
    for (int k = 0; k < model.kept.size(); ++k)
        if (number[model.keptPiece[k]] >= 0)
        {
            kept.push_back(k);
            part.keptRow.push_back(model.keptRow[k]);
            part.keptPiece.push_back(number[model.keptPiece[k]]);
        }
    part.kept.gather(model.kept.span(), kept.data(), static_cast<int>(kept.size()));
    return part;
}

std::vector<Pairs> membersOfPieces(const Model& model)
{
    std::vector<std::vector<int>> indices(model.pieces.size());
    for (int k = 0; k < model.kept.size(); ++k)
        indices[model.keptPiece[k]].push_back(k);
    std::vector<Pairs> members(indices.size());
    Errors errors;
    for (size_t p = 0; p < indices.size(); ++p)
    {
        members[p].gather(model.kept.span(), indices[p].data(),
                          static_cast<int>(indices[p].size()));
        if (model.geometry.kind == GEOMETRY_GENERAL)
            keepAgreeing(model.pieces[p].forward, members[p], errors);
    }
    return members;
}

std::vector<Point2f> hullOf(const PairSpan& pairs)
{
    std::vector<Point2f> points(pairs.size), hull;
    if (points.empty())
        return hull;
    for (int i = 0; i < pairs.size; ++i)
        points[i] = Point2f(pairs.x[i], pairs.y[i]);
    const auto ends = std::minmax_element(points.begin(), points.end(), [](Point2f a, Point2f b) {
        return a.x < b.x || (a.x == b.x && a.y < b.y);
    });
    const Point2f left = *ends.first, right = *ends.second;
    appendCorners(right, left, points.data(), points.data() + pairs.size, hull);
    if (left != right)
        appendCorners(left, right, points.data(), points.data() + pairs.size, hull);
    return hull;
}

} // namespace svmcv
} // namespace cv
