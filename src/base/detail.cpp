// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "detail.hpp"

#include "curve.hpp"
#include "grid.hpp"

namespace cv {
namespace svmcv {
namespace {

//! The finest cells number at most this many per match, and this many in all.
const float CELLS_PER_MATCH = 12, MAX_CELLS = 1 << 15;

//! The mesh's nodes along a cell but the finest two, and its margin around the matches, in coarsest
//! cells.
const float NODES_PER_CELL = 4;
const int MARGIN = 2;

//! A level that is too large for one regression is learnt in windows of 2 x STRIDE cells each way.
const int STRIDE = 3;

//! Detail is proven if the agreement of neighbours exceeds chance by this many standard deviations.
const float PROOF = 4;

//! After that, a window is learnt if its squared errors exceed the noise by this many deviations.
const float EXCESS_PROOF = 1.5f;

//! A mesh is worth its cost if the agreeing part of the errors has this share of the noise's
//! variance.
const float WORTH = 0.1f;

//! Matches confirm each other up to this many places apart along the Hilbert curve.
const int NEIGHBOURS = 4;

//! Without near misses, the weights allow for this multiple of the noise's variance.
const float LENIENCE = 6;

//! Among near misses, a level is learnt again with new weights while that leaves at most this share
//! of the squared misfit.
const float PROGRESS = 0.85f;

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

    bool proves(float variance) const
    {
        return score > PROOF * std::sqrt(chance2) && product > 2 * pairs * variance;
    }

    float score = 0, chance2 = 0; //!< Moran's I of the standardised errors; its variance by chance
    float product = 0, pairs = 0; //!< the errors' weighted dot products; the weights x the kernel
};

//! Rises smoothly from 0 at 0 to 1 at 1, and ramp(t) + ramp(1 - t) = 1.
float ramp(float t)
{
    t = clamped(t, 0, 1);
    return t * t * (3 - 2 * t);
}

Rect windowOf(const Point& centre, int reach, const Size& size)
{
    const Rect all(Point(), size);
    return reach == 0 ? all : Rect(centre.x - reach, centre.y - reach, 2 * reach, 2 * reach) & all;
}

class DetailLearner
{
public:
    DetailLearner(const PairSpan& matches, const View& view, const DetailGoal& goal)
        : sorted_(matches, curveOrder(matches)), matches_(sorted_.span()), goal_(goal)
    {
        smooth_.measure(view, matches_);
        errors_ = smooth_;
        std::fill_n(roomFor(errors_.weight, matches_.size), matches_.size, 1.f);
    }

    Mesh learn()
    {
        float side = layOut();
        // The first weights come from a noise that near misses inflate.
        weigh();
        if (goal_.nearMisses)
            weigh();
        for (; side >= finest_; side /= 2)
        {
            for (bool again = !goal_.nearMisses && !mesh_.offsets.empty(); learnLevel(side, again);
                 again = true)
            {
                const float before = misfit2_;
                weigh();
                if (!goal_.nearMisses || !(misfit2_ < PROGRESS * before) ||
                    misfit2_ < WORTH * square(goal_.tolerable))
                    break;
            }
            // The misfit includes the noise, so at twice that they are equal.
            if (goal_.tolerable > 0 && !mesh_.offsets.empty() &&
                misfit2_ < std::max(square(goal_.tolerable), 2 * noise2_))
                break;
        }
        return std::move(mesh_);
    }

private:
    //! Returns the side of the coarsest cells.
    float layOut()
    {
        const Box box = boundsOf(matches_);
        const float most = std::min(CELLS_PER_MATCH * static_cast<float>(matches_.size), MAX_CELLS);
        const float width = box.right - box.left, height = box.bottom - box.top;
        const float least = std::max(
            {SAME_CORNER, std::sqrt(width * height / most), (width + height) * 4 * STRIDE / most});
        const float side = std::max(goal_.spacing, least);
        for (finest_ = side; finest_ > std::sqrt(2.f) * least;)
            finest_ /= 2;

        // The cells at the rim are about half as wide, so that their anchors lie close to it.
        const auto spanOf = [=](float length) {
            return (std::round(length / side) + 1 + 2 * MARGIN) * side;
        };
        margin_ = MARGIN * side;
        extent_ = Size2f(spanOf(width), spanOf(height));
        mesh_.corner = (Point2f(box.left + box.right, box.top + box.bottom) - Point2f(extent_)) / 2;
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
        if (!mesh_.offsets.empty() && mesh_.step <= step)
            return;
        Mat_<Point2f> offsets(nodesFor(step), Point2f());
        for (int row = 1; !mesh_.offsets.empty() && row + 1 < offsets.rows; ++row)
            for (int column = 1; column + 1 < offsets.cols; ++column)
                offsets(row, column) = mesh_.at(mesh_.corner.x + static_cast<float>(column) * step,
                                                mesh_.corner.y + static_cast<float>(row) * step);
        mesh_.offsets = offsets;
        mesh_.step = step;
    }

    //! Each match's second least squared step in error to a neighbour, and that to the next one.
    //! Both are halved, so that noise makes them as large as an error.
    void compareNeighbours(std::vector<float>& second, std::vector<float>& step2) const
    {
        const int size = matches_.size;
        const float *x = matches_.x, *y = matches_.y, *u = errors_.u.data(), *v = errors_.v.data();
        std::vector<float> first(size, FLT_MAX);
        second = step2 = first;
        for (int apart = NEIGHBOURS; apart > 0; --apart)
        {
            // A corner that was found twice does not confirm itself.
            for (int i = 0, j = apart; j < size; ++i, ++j)
            {
                const bool same = square(x[i] - x[j]) + square(y[i] - y[j]) < square(SAME_POINT);
                step2[i] =
                    std::max((square(u[i] - u[j]) + square(v[i] - v[j])) / 2, same ? FLT_MAX : 0);
            }
            for (const int offset : {0, apart})
            {
                float *least = &first[offset], *next = &second[offset];
                for (int i = 0; i + apart < size; ++i)
                {
                    next[i] = std::min(next[i], std::max(least[i], step2[i]));
                    least[i] = std::min(least[i], step2[i]);
                }
            }
        }
    }

    //! A match is trusted if the map predicts it, or if two of its neighbours err as it does. The
    //! noise is that between trusted neighbours, so it shrinks as near misses lose their weight.
    void weigh()
    {
        const int size = matches_.size;
        float *error2 = errors_.error2.data(), *weight = errors_.weight.data();
        for (int i = 0; i < size && !mesh_.offsets.empty(); ++i)
        {
            const Point2f error =
                Point2f(smooth_.u[i], smooth_.v[i]) - mesh_.at(matches_.x[i], matches_.y[i]);
            errors_.u[i] = error.x;
            errors_.v[i] = error.y;
            error2[i] = error.dot(error);
        }
        std::vector<float> second, step2;
        compareNeighbours(second, step2);

        ErrorHistogram steps;
        int total = 0;
        for (int i = 0; i + 1 < size; ++i)
        {
            const int count =
                step2[i] < FLT_MAX ? static_cast<int>(weight[i] * weight[i + 1] * UCHAR_MAX) : 0;
            steps.add(step2[i], count);
            total += count;
        }
        steps.accumulate();
        noise2_ = noise2Among(steps, static_cast<float>(total));

        const float allowed2 = noise2_ * (goal_.nearMisses ? 1 : LENIENCE);
        for (int i = 0; i < size; ++i)
            weight[i] = square(robustWeight(std::min(second[i], error2[i]), allowed2));
        misfit2_ = std::inner_product(weight, weight + size, error2, 0.f) /
                   (2 * std::accumulate(weight, weight + size, FLT_MIN));
    }

    Agreement agreementOf(const Anchor& cell, const Anchor& other, float side) const
    {
        Agreement agreement;
        const Point2f apart = cell.place - other.place;
        if (other.count == 0 || apart.dot(apart) < square(2 * SAME_POINT))
            return agreement;
        const float kernel = std::exp(-apart.dot(apart) / square(KERNEL_SPACINGS * side));
        const float weight = kernel * std::min(cell.weight, 1.f) * std::min(other.weight, 1.f);
        const float sizes = cell.error.dot(cell.error) * other.error.dot(other.error);
        agreement.product = weight * cell.error.dot(other.error);
        agreement.pairs = weight * kernel;
        // Standardising keeps a few large errors from hiding the agreement of the others.
        agreement.score = agreement.product / std::sqrt(sizes + square(noise2_));
        agreement.chance2 = square(weight) * sizes / (sizes + square(noise2_)) / 2;
        return agreement;
    }

    //! Returns whether the mesh has changed.
    bool learnLevel(float side, bool again)
    {
        grid_ = Grid(mesh_.corner, Size2f(side, side), nodesFor(side));
        average(
            matches_, errors_, grid_.size(),
            [&](int i) { return grid_.cellOf(matches_.x[i], matches_.y[i]); }, cells_);
        // Window (x, y) is centred on the corner of cell (x, y) x STRIDE.
        const int columns = grid_.columns / STRIDE + 2;
        std::vector<Agreement> windows(columns * (grid_.rows / STRIDE + 2));
        Agreement all;
        int filled = 0;
        for (int cell = 0; cell + grid_.columns + 1 < grid_.size(); ++cell)
        {
            if (cells_[cell].count == 0)
                continue;
            ++filled;
            Agreement own;
            for (const int step : {1, grid_.columns - 1, grid_.columns, grid_.columns + 1})
                own.add(agreementOf(cells_[cell], cells_[cell + step], side));
            all.add(own);
            for (const int next : {0, 1, columns, columns + 1})
                windows[cell / grid_.columns / STRIDE * columns + cell % grid_.columns / STRIDE +
                        next]
                    .add(own);
        }

        // On a level that has shown detail, each window gets what exceeds the noise there. A window
        // alone must prove as much bend as noise, and a tolerable misfit starts no mesh.
        const float least2 = mesh_.offsets.empty() ? square(goal_.tolerable) : 0;
        const bool rough = again || all.proves(std::max(WORTH * noise2_, least2));
        if (rough && filled <= MAX_SAMPLES)
            return learnWindow(Point(), 0, side);
        bool changed = false;
        for (int w = 0; w < static_cast<int>(windows.size()); ++w)
            if (rough || windows[w].proves(noise2_ + least2))
                changed |= learnWindow(Point(w % columns, w / columns) * STRIDE, STRIDE, side);
        return changed;
    }

    //! A `reach` of 0 stands for the whole level.
    bool learnWindow(const Point& centre, int reach, float side)
    {
        const Rect window = windowOf(centre, reach, Size(grid_.columns, grid_.rows));
        samples_.resize(window.area());
        ridge_.clear();
        float excess = 0, chance2 = 0, total = 0;
        for (int row = window.y; row < window.br().y; ++row)
            for (int column = window.x; column < window.br().x; ++column)
            {
                const Anchor& cell = cells_[row * grid_.columns + column];
                if (cell.count == 0)
                    continue;
                samples_.set(static_cast<int>(ridge_.size()), cell.place.x, cell.place.y,
                             cell.error.x, cell.error.y);
                ridge_.push_back(noise2_ / cell.weight);
                const float trust = std::min(cell.weight, 1.f);
                excess += trust * (cell.error.dot(cell.error) / 2 - ridge_.back());
                chance2 += square(trust * ridge_.back());
                total += trust;
            }
        // Near misses hide some of the bend, by the low weights of the matches that it carries off.
        const bool searching = goal_.nearMisses && reach == 0;
        const float bend2 = std::max(excess / total, searching ? noise2_ : 0);
        if (ridge_.size() < 2 || !(searching || excess > EXCESS_PROOF * std::sqrt(chance2)))
            return false;

        samples_.resize(static_cast<int>(ridge_.size()));
        const float noise = std::sqrt(noise2_);
        for (float& ridge : ridge_)
            ridge /= bend2;
        View local = offsetView(0);
        learner_.setSamples(local, samples_.span());
        learner_.smooth(local, ridge_, side, std::sqrt(bend2), THIN_TUBE * noise,
                        FINE_ACCURACY * noise);
        subdivide(side);
        const int nodes = cvRound(side / mesh_.step);
        blend(local, centre * nodes, reach * nodes);
        return true;
    }

    //! Adds a regression to the nodes within `reach` of a centre, fading out towards there and
    //! towards the mesh's border.
    void blend(const View& local, const Point& centre, int reach)
    {
        const Size size = mesh_.offsets.size();
        const Rect area = windowOf(centre, reach, size);
        listNodes(mesh_.corner + Point2f(area.tl()) * mesh_.step, mesh_.step, area.size(), nodes_);
        local.apply(nodes_, scratch_);
        const auto share = [&](int node, int middle, int count) {
            const float off = static_cast<float>(std::abs(node - middle));
            return (reach == 0 ? 1 : ramp(1 - off / static_cast<float>(reach))) *
                   ramp(static_cast<float>(std::min(node, count - 1 - node)) * mesh_.step /
                        margin_);
        };
        float* across = roomFor(scratch_, area.width);
        for (int c = 0; c < area.width; ++c)
            across[c] = share(area.x + c, centre.x, size.width);
        const float *u = nodes_.u(), *v = nodes_.v();
        for (int row = area.y; row < area.br().y; ++row, u += area.width, v += area.width)
        {
            const float down = share(row, centre.y, size.height);
            Point2f* offsets = mesh_.offsets[row] + area.x;
            for (int c = 0; c < area.width; ++c)
                offsets[c] += Point2f(u[c], v[c]) * (down * across[c]);
        }
    }

    const Pairs sorted_;
    const PairSpan matches_;
    const DetailGoal goal_;
    Mesh mesh_;
    Errors smooth_; //!< of the view without the mesh
    Errors errors_; //!< with it
    float noise2_ = 1;
    float misfit2_ = 0; //!< the weighted mean of the squared errors along an axis

    Size2f extent_; //!< of the mesh, which is allocated only once it is needed
    float margin_ = 0, finest_ = 1;
    Grid grid_;
    std::vector<Anchor> cells_;

    ViewLearner learner_;
    Pairs samples_, nodes_;
    std::vector<float> ridge_, scratch_;
};

} // namespace

Mesh learnDetail(const PairSpan& matches, const View& view, const DetailGoal& goal)
{
    // Fewer matches leave nothing that a smooth view cannot follow.
    return matches.size < SMALL_SAMPLE ? Mesh() : DetailLearner(matches, view, goal).learn();
}

void addMesh(Mesh mesh, View& view)
{
    if (mesh.offsets.empty())
        return;
    view.bend += static_cast<float>(std::sqrt(2) * norm(mesh.offsets, NORM_INF));
    view.mesh = std::make_shared<const Mesh>(std::move(mesh));
}

} // namespace svmcv
} // namespace cv
