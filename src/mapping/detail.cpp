// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "detail.hpp"

#include "../base/curve.hpp"
#include "../base/pairs.hpp"
#include "../base/robust.hpp"
#include "folds.hpp"

namespace cv {
namespace svmcv {
namespace {

//! Fewer matches leave nothing that a smooth view cannot follow.
const int MIN_DETAIL_MATCHES = 48;

//! The finest cells number at most this many per match, and this many in all.
const float CELLS_PER_MATCH = 12, MAX_CELLS = 1 << 15;

//! The mesh's nodes along a cell but the finest two, and its margin around the matches, in coarsest
//! cells.
const float NODES_PER_CELL = 4;
const int MARGIN = 2;

//! A regression covers a window of 2 x STRIDE cells each way, and its kernel is this many cells
//! long.
const int STRIDE = 3;
const float LENGTH = 1.75f;

//! Detail is proven if the agreement of neighbours exceeds chance by this many standard deviations:
//! over a whole level, or in one of its many windows.
const float LEVEL_PROOF = 4, WINDOW_PROOF = 5;

//! After that, a window is learnt if its squared errors exceed the noise by this many deviations.
const float EXCESS_PROOF = 1.5f;

//! A mesh is worth its cost if the agreeing part of the errors has this share of the noise's
//! variance.
const float WORTH = 0.1f;

//! The least ridge, which keeps the solver quick, and its iterations per anchor.
const float MIN_RIDGE = 0.02f;
const int ITERATIONS = 4;

//! The tube and the solver's accuracy as shares of the noise, and the bound C as a multiple of the
//! bend: a region can pull the regression far, but one anchor cannot.
const double TUBE = 0.05, ACCURACY = 0.2, WEIGHT_BOUND = 3;

//! A cell that is worth fewer matches than this is no anchor.
const float MIN_WEIGHT = 0.05f;

//! Matches confirm each other within groups of at most this many neighbours.
const int GROUP_SIZE = 16;

//! How far the errors of neighbouring cells agree: sums over their pairs.
struct Agreement
{
    void add(const Agreement& other)
    {
        score += other.score;
        chance2 += other.chance2;
        product += other.product;
        pairs += other.pairs;
    }

    bool exceeds(float deviations) const { return score > deviations * std::sqrt(chance2); }
    bool explains(float variance) const { return product > 2 * pairs * variance; }

    float score = 0,
          chance2 = 0; //!< Moran's I of the standardised errors, and its variance by chance
    float product = 0,
          pairs = 0; //!< the errors' weighted dot products, and the weights x the kernel
};

//! The weighted means of the matches in a cell.
struct Cell
{
    Point2f place, error;
    float weight = 0;
    Agreement agreement; //!< with the cells to its right and below
};

//! Rises smoothly from 0 at 0 to 1 at 1, and ramp(t) + ramp(1 - t) = 1.
float ramp(float t)
{
    t = clamped(t, 0, 1);
    return t * t * (3 - 2 * t);
}

class DetailLearner
{
public:
    DetailLearner(const PairSpan& matches, const View& view)
        : matches_(matches), groups_(groupNeighbours(matches, GROUP_SIZE)), errors_(matches.size),
          weights_(matches.size)
    {
        smooth_.measure(view, matches);
    }

    //! False if the mesh stays empty.
    bool learn(float spacing)
    {
        float side = layOut(spacing);
        weigh();
        for (; side >= finest_; side /= 2)
            if (learnLevel(side))
                weigh();
        return !mesh.offsets.empty();
    }

    Mesh mesh;

private:
    //! Returns the side of the coarsest cells.
    float layOut(float spacing)
    {
        const Box box = boundsOf(matches_);
        const float most = std::min(CELLS_PER_MATCH * static_cast<float>(matches_.size), MAX_CELLS);
        const float width = box.right - box.left, height = box.bottom - box.top;
        finest_ = std::max(
            {SAME_CORNER, std::sqrt(width * height / most), (width + height) * 4 * STRIDE / most});
        float side = finest_;
        while (side * std::sqrt(2.f) < spacing)
            side *= 2;
        margin_ = MARGIN * side;
        mesh.corner = Point2f(box.left - margin_, box.top - margin_);
        extent_ =
            Size2f(std::ceil(width / side) + 2 * MARGIN, std::ceil(height / side) + 2 * MARGIN) *
            side;
        return side;
    }

    Size nodesFor(float step) const
    {
        return Size(cvRound(extent_.width / step) + 1, cvRound(extent_.height / step) + 1);
    }

    //! Makes the mesh fine enough for cells of this side. Its map stays the same.
    void subdivide(float side)
    {
        const float step = std::max(side / NODES_PER_CELL, finest_);
        if (!mesh.offsets.empty() && mesh.step <= step)
            return;
        Mat_<Point2f> offsets(nodesFor(step), Point2f());
        for (int row = 1; !mesh.offsets.empty() && row + 1 < offsets.rows; ++row)
            for (int column = 1; column + 1 < offsets.cols; ++column)
                offsets(row, column) = mesh.at(mesh.corner.x + static_cast<float>(column) * step,
                                               mesh.corner.y + static_cast<float>(row) * step);
        mesh.offsets = offsets;
        mesh.step = step;
    }

    //! A match is trusted if the map predicts it, or if two of its neighbours err as it does.
    void weigh()
    {
        for (int i = 0; i < matches_.size; ++i)
            errors_[i] = Point2f(smooth_.u[i], smooth_.v[i]) -
                         (mesh.offsets.empty() ? Point2f() : mesh.at(matches_.x[i], matches_.y[i]));
        std::vector<float> misfit2(matches_.size), steps2;
        for (const std::vector<int>& group : groups_)
            for (const int i : group)
            {
                float first = FLT_MAX, second = FLT_MAX, nearest2 = FLT_MAX, step2 = 0;
                for (const int j : group)
                {
                    const Point2f change = errors_[i] - errors_[j];
                    const float change2 = change.dot(change) / 2;
                    const float apart2 = square(matches_.x[i] - matches_.x[j]) +
                                         square(matches_.y[i] - matches_.y[j]);
                    if (apart2 < square(SAME_POINT))
                        continue;
                    second = std::min(second, std::max(first, change2));
                    first = std::min(first, change2);
                    step2 = apart2 < nearest2 ? change2 : step2;
                    nearest2 = std::min(nearest2, apart2);
                }
                misfit2[i] = std::min(second, errors_[i].dot(errors_[i]));
                steps2.push_back(nearest2 < FLT_MAX ? step2 : misfit2[i]);
            }
        noise2_ = noise2Of(steps2.data(), matches_.size);
        for (int i = 0; i < matches_.size; ++i)
            weights_[i] = std::max(robustWeight(misfit2[i], noise2_), FLT_EPSILON);
    }

    Cell& cellAt(int row, int column) { return cells_[row * grid_.width + column]; }

    void summarise(float side)
    {
        cells_.assign(grid_.area(), Cell());
        filled_.clear();
        for (int i = 0; i < matches_.size; ++i)
        {
            const Point2f place(matches_.x[i], matches_.y[i]), at = (place - mesh.corner) / side;
            const Point index(
                static_cast<int>(clamped(at.x, 1, static_cast<float>(grid_.width - 2))),
                static_cast<int>(clamped(at.y, 1, static_cast<float>(grid_.height - 2))));
            Cell& cell = cellAt(index.y, index.x);
            if (cell.weight == 0)
                filled_.push_back(index);
            cell.place += place * weights_[i];
            cell.error += errors_[i] * weights_[i];
            cell.weight += weights_[i];
        }
        for (const Point& index : filled_)
        {
            Cell& cell = cellAt(index.y, index.x);
            cell.place /= cell.weight;
            cell.error /= cell.weight;
        }
        for (const Point& index : filled_)
            for (const Point& step : {Point(1, 0), Point(-1, 1), Point(0, 1), Point(1, 1)})
            {
                Cell& cell = cellAt(index.y, index.x);
                const Cell& other = cellAt(index.y + step.y, index.x + step.x);
                const Point2f apart = cell.place - other.place;
                if (other.weight == 0 || apart.dot(apart) < square(2 * SAME_POINT))
                    continue;
                const float kernel = std::exp(-apart.dot(apart) / square(LENGTH * side));
                const float weight =
                    kernel * std::min(cell.weight, 1.f) * std::min(other.weight, 1.f);
                const float product = weight * cell.error.dot(other.error);
                const float sizes = cell.error.dot(cell.error) * other.error.dot(other.error);
                // Standardising keeps a few large errors from hiding the agreement of the others.
                cell.agreement.score += product / std::sqrt(sizes + square(noise2_));
                cell.agreement.chance2 += square(weight) * sizes / (sizes + square(noise2_)) / 2;
                cell.agreement.product += product;
                cell.agreement.pairs += weight * kernel;
            }
    }

    //! Returns whether the mesh has changed.
    bool learnLevel(float side)
    {
        grid_ = nodesFor(side);
        summarise(side);
        // Window (x, y) is centred on the corner of cell (x, y) x STRIDE.
        const int columns = grid_.width / STRIDE + 2;
        std::vector<Agreement> windows(columns * (grid_.height / STRIDE + 2));
        Agreement all;
        for (const Point& index : filled_)
        {
            const Cell& cell = cellAt(index.y, index.x);
            all.add(cell.agreement);
            for (const int next : {0, 1, columns, columns + 1})
                windows[index.y / STRIDE * columns + index.x / STRIDE + next].add(cell.agreement);
        }
        // A surface that has shown detail once is rough, and then each window gets what exceeds the
        // noise there. A window alone must prove as much bend as noise.
        const bool rough =
            !mesh.offsets.empty() || (all.exceeds(LEVEL_PROOF) && all.explains(WORTH * noise2_));
        bool changed = false;
        for (int w = 0; w < static_cast<int>(windows.size()); ++w)
            if (rough || (windows[w].exceeds(WINDOW_PROOF) && windows[w].explains(noise2_)))
                changed |= learnWindow(Point(w % columns, w / columns) * STRIDE, side);
        return changed;
    }

    bool learnWindow(const Point& centre, float side)
    {
        const Rect window = Rect(centre.x - STRIDE, centre.y - STRIDE, 2 * STRIDE, 2 * STRIDE) &
                            Rect(Point(), grid_);
        samples_.resize(window.area());
        ridge_.clear();
        float excess = 0, chance2 = 0, total = 0;
        for (int row = window.y; row < window.br().y; ++row)
            for (int column = window.x; column < window.br().x; ++column)
            {
                const Cell& cell = cellAt(row, column);
                if (cell.weight < MIN_WEIGHT)
                    continue;
                samples_.set(static_cast<int>(ridge_.size()), cell.place.x, cell.place.y,
                             cell.error.x, cell.error.y);
                ridge_.push_back(noise2_ / cell.weight);
                const float trust = std::min(cell.weight, 1.f);
                excess += trust * (cell.error.dot(cell.error) / 2 - ridge_.back());
                chance2 += square(trust * ridge_.back());
                total += trust;
            }
        if (ridge_.size() < 2 || !(excess > EXCESS_PROOF * std::sqrt(chance2)))
            return false;
        samples_.resize(static_cast<int>(ridge_.size()));
        const float bend2 = excess / total, noise = std::sqrt(noise2_);
        for (float& ridge : ridge_)
            ridge = MIN_RIDGE + ridge / bend2;

        View local = offsetView(1 / square(LENGTH * side));
        learner_.setSamples(local, samples_.span());
        learner_.train(local, ridge_.data(),
                       {TUBE * noise, WEIGHT_BOUND * std::sqrt(bend2), ACCURACY * noise,
                        ITERATIONS * samples_.size()});
        subdivide(side);
        const int nodes = cvRound(side / mesh.step);
        blend(local, centre * nodes, STRIDE * nodes);
        return true;
    }

    //! Adds a regression to the nodes within `reach` of a centre, fading out towards there and
    //! towards the mesh's border.
    void blend(const View& local, const Point& centre, int reach)
    {
        const Size size = mesh.offsets.size();
        const Rect area =
            Rect(centre.x - reach, centre.y - reach, 2 * reach, 2 * reach) & Rect(Point(), size);
        listNodes(mesh.corner + Point2f(area.tl()) * mesh.step, mesh.step, area.size(), nodes_);
        local.apply(nodes_, scratch_);
        const auto share = [&](int node, int middle, int count) {
            return ramp(1 -
                        static_cast<float>(std::abs(node - middle)) / static_cast<float>(reach)) *
                   ramp(static_cast<float>(std::min(node, count - 1 - node)) * mesh.step / margin_);
        };
        float* across = roomFor(scratch_, area.width);
        for (int c = 0; c < area.width; ++c)
            across[c] = share(area.x + c, centre.x, size.width);
        const float *u = nodes_.u(), *v = nodes_.v();
        for (int row = area.y; row < area.br().y; ++row, u += area.width, v += area.width)
        {
            const float down = share(row, centre.y, size.height);
            Point2f* offsets = mesh.offsets[row] + area.x;
            for (int c = 0; c < area.width; ++c)
                offsets[c] += Point2f(u[c], v[c]) * (down * across[c]);
        }
    }

    const PairSpan matches_;
    const std::vector<std::vector<int>> groups_;
    Errors smooth_;               //!< of the view without the mesh
    std::vector<Point2f> errors_; //!< with it
    std::vector<float> weights_;
    float noise2_ = 1;

    Size2f extent_; //!< of the mesh, which is allocated only once it is needed
    float margin_ = 0, finest_ = 1;

    Size grid_;
    std::vector<Cell> cells_;
    std::vector<Point> filled_;

    ViewLearner learner_;
    Pairs samples_, nodes_;
    std::vector<float> ridge_, scratch_;
};

} // namespace

void addDetail(const PairSpan& matches, float spacing, View& view)
{
    if (matches.size < MIN_DETAIL_MATCHES)
        return;
    DetailLearner learner(matches, view);
    if (!learner.learn(spacing))
        return;
    unfold(view, learner.mesh);
    view.mesh = std::make_shared<Mesh>(std::move(learner.mesh));
}

} // namespace svmcv
} // namespace cv
