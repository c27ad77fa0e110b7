// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Keeps refined views from folding and tearing.

#include "../precomp.hpp"

#include "refinement.hpp"

#include <deque>

namespace cv {
namespace svmcv {
namespace {

//! A Gaussian's slope is sampled so often per length, and up to this many lengths from the anchors.
const float PROBES_PER_LENGTH = 6, PROBED_LENGTHS = 2;

//! Along every direction, a mesh adds between these shares to the view's own derivative. The map is
//! then strictly monotone relative to the view, so no cell folds, and the meshes that qualify are a
//! convex set around 0.
const float LEAST_STRAIN = -0.8f, MOST_STRAIN = 2;

//! A corner that breaks a limit is brought back to this share of it, so that repairs come to an
//! end.
const float RELIEF = 0.85f;

//! The repairs per node after which the whole mesh is scaled down instead.
const int MAX_REPAIRS = 200;

//! The change of a view across each cell of a grid of `size` nodes, row after row.
std::vector<Matx22f> cellSlopes(const View& view, const Point2f& corner, float step, Size size)
{
    Pairs nodes;
    std::vector<float> scratch;
    listNodes(corner, step, size, nodes);
    view.apply(nodes, scratch);
    const float *u = nodes.u(), *v = nodes.v();
    std::vector<Matx22f> slopes((size - Size(1, 1)).area());
    for (int row = 0, down = size.width; row + 1 < size.height; ++row)
        for (int i = row * down; i + 1 < (row + 1) * down; ++i)
            slopes[i - row] = {u[i + 1] - u[i], u[i + down] - u[i], v[i + 1] - v[i],
                               v[i + down] - v[i]};
    return slopes;
}

//! Projects onto one broken limit after another (Bregman's method of successive projections).
class Unfolder
{
public:
    Unfolder(const View& view, Mesh& mesh)
        : offsets_(mesh.offsets), cells_(0, 0, offsets_.cols - 1, offsets_.rows - 1),
          queued_(cells_.size(), uchar(1)),
          inverses_(cellSlopes(view, mesh.corner, mesh.step, offsets_.size()))
    {
        for (int i = 0; i < cells_.area(); ++i)
        {
            inverses_[i] = inverses_[i].inv();
            queue_.emplace_back(i % cells_.width, i / cells_.width);
        }
    }

    void run()
    {
        for (size_t left = MAX_REPAIRS * offsets_.total(); left > 0 && !queue_.empty(); --left)
        {
            const Point cell = queue_.front();
            queue_.pop_front();
            queued_(cell) = 0;
            if (excessOf(cell, true) > 1)
                enqueueAround(cell);
        }
        float worst = 1;
        for (const Point& cell : queue_)
            worst = std::max(worst, excessOf(cell, false));
        offsets_ /= worst;
    }

private:
    void enqueueAround(const Point& cell)
    {
        const Rect around = Rect(cell.x - 1, cell.y - 1, 3, 3) & cells_;
        for (int row = around.y; row < around.br().y; ++row)
            for (int column = around.x; column < around.br().x; ++column)
                if (!queued_(row, column))
                {
                    queued_(row, column) = 1;
                    queue_.emplace_back(column, row);
                }
    }

    //! The largest strain as a multiple of its limit. A bilinear cell has it at a corner.
    float excessOf(const Point& cell, bool repair)
    {
        const Matx22f& inverse = inverses_[cell.y * cells_.width + cell.x];
        float worst = 0;
        for (int corner = 0; corner < 4; ++corner)
        {
            const Point inwards(corner & 1 ? -1 : 1, corner & 2 ? -1 : 1);
            const Point node = cell + Point(corner & 1, corner >> 1);
            const Point nodes[] = {node, node + Point(inwards.x, 0), node + Point(0, inwards.y)};
            const Point2f alongX = inverse * (offsets_(nodes[1]) - offsets_(node)) * inwards.x;
            const Point2f alongY = inverse * (offsets_(nodes[2]) - offsets_(node)) * inwards.y;
            // The eigenvalues of the strain, the symmetric part of those two, are mean +- radius.
            const float mean = (alongX.x + alongY.y) / 2;
            const Point2f shear((alongX.x - alongY.y) / 2, (alongX.y + alongY.x) / 2);
            const float radius = std::sqrt(shear.dot(shear));
            const float squeeze = (mean - radius) / LEAST_STRAIN;
            const float stretch = (mean + radius) / MOST_STRAIN;
            const float excess = std::max(squeeze, stretch);
            worst = std::max(worst, excess);
            if (!repair || !(excess > 1))
                continue;
            const float angle = std::atan2(shear.y, shear.x) / 2;
            const Point2f major(std::cos(angle), std::sin(angle));
            const Point2f axis = squeeze > stretch ? Point2f(-major.y, major.x) : major;
            move(nodes,
                 Point2f(axis.x * static_cast<float>(inwards.x),
                         axis.y * static_cast<float>(inwards.y)),
                 inverse.t() * axis,
                 (RELIEF - excess) * (squeeze > stretch ? LEAST_STRAIN : MOST_STRAIN));
        }
        return worst;
    }

    //! The least move that changes normal . (axis.x (m1 - m0) + axis.y (m2 - m0)) by `change`, for
    //! the offsets m of three nodes. The outermost nodes stay.
    void move(const Point* nodes, const Point2f& axis, const Point2f& normal, float change)
    {
        const Rect inner(1, 1, cells_.width - 1, cells_.height - 1);
        Vec3f slopes(-axis.x - axis.y, axis.x, axis.y);
        for (int k = 0; k < 3; ++k)
            slopes[k] = inner.contains(nodes[k]) ? slopes[k] : 0;
        const float size = change / std::max(slopes.dot(slopes) * normal.dot(normal), FLT_MIN);
        for (int k = 0; k < 3; ++k)
            offsets_(nodes[k]) += normal * (size * slopes[k]);
    }

    Mat_<Point2f>& offsets_;
    const Rect cells_;
    Mat_<uchar> queued_;
    std::vector<Matx22f> inverses_; //!< of the view's change across each cell
    std::deque<Point> queue_;
};

} // namespace

bool folds(const View& view)
{
    if (view.flat)
        return false;
    const float length = 1 / std::sqrt(view.gamma);
    const Box box = inflated(boundsOf(view.anchors.span()), PROBED_LENGTHS * length);
    const float width = box.right - box.left, height = box.bottom - box.top;
    // Anchors in far clusters get coarser probes.
    const float step =
        std::max(length / PROBES_PER_LENGTH, std::sqrt(width * height / RASTER_CELLS));
    const Size size(cvCeil(width / step) + 1, cvCeil(height / step) + 1);
    View plane;
    plane.homography = view.homography;
    const std::vector<Matx22f> bent = cellSlopes(view, Point2f(box.left, box.top), step, size);
    const std::vector<Matx22f> flat = cellSlopes(plane, Point2f(box.left, box.top), step, size);
    // A bend may squeeze an area as far as a mesh may squeeze a direction.
    for (size_t i = 0; i < bent.size(); ++i)
        if (determinant(bent[i]) / determinant(flat[i]) < 1 + LEAST_STRAIN)
            return true;
    return false;
}

void unfold(const View& view, Mesh& mesh)
{
    Unfolder(view, mesh).run();
}

} // namespace svmcv
} // namespace cv
