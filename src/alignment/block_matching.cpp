// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "block_matching.hpp"

#include "../base/assumptions.hpp"
#include "../base/significance.hpp"

#include "opencv2/imgproc.hpp"

namespace cv {
namespace svmcv {
namespace {

//! In cells. Smaller blocks are lost between sensors, and larger ones are too few to count.
const int BLOCK_SIDE = 8;

//! The significance of blocks that confirms a map. Unrelated images reach about half of it.
const float CONFIRMED = 10;

//! In pixels. The coarsest frame has enough blocks to confirm a map, and the finest bounds the
//! time.
const float COARSEST_FRAME = 25000, FINEST_FRAME = 16e5f;

//! A peak is part of a ridge if the rim of its search reaches this share of it.
const float RIDGE = 0.9f;

constexpr int REACH = SHIFTS / 2;

//! The frame in which the images are compared.
struct Overlap
{
    Matx33f toImage1;
    Size size;
};

//! In each direction the frame is as coarse as the coarser image, or coarser to keep to the area.
Overlap findOverlap(const Rect2f& region, Size size2, const Proposal& proposal, float area)
{
    const Matx22f back = commonFrame(proposal.shape());
    const Matx22f toFrame = back.inv();
    std::vector<Point2f> shared;
    const int steps = 32;
    for (int y = 0; y <= steps; ++y)
        for (int x = 0; x <= steps; ++x)
        {
            const Point2f p = region.tl() + Point2f(region.width * x, region.height * y) / steps;
            const Vec3f q = proposal.homography * Vec3f(p.x, p.y, 1);
            if (q[2] > 0 && Rect2f(Point2f(), Size2f(size2)).contains(Point2f(q[0], q[1]) / q[2]))
                shared.push_back(toFrame * p);
        }
    if (shared.empty())
        return Overlap();
    const Rect2f box = boxAround(shared);
    // A small overlap is enlarged a little, for the sake of more blocks.
    const float step = std::sqrt(std::max(box.area() / area, 0.5f));
    return {affineMap(back * step, back * box.tl()), Size(box.size() / step)};
}

//! Zeros surround it, as far as a block is shifted.
Mat4f paddedPattern(const Pyramid& image, const Matx33f& toImage, Size size)
{
    Mat4f padded;
    copyMakeBorder(Level(image, toImage, size, true).pattern(), padded, REACH, REACH, REACH, REACH,
                   BORDER_CONSTANT);
    return padded;
}

//! Finds the shift in cells at which a block fits best. False on a ridge, where the best may lie
//! beyond the search, or the block shows stripes.
bool findPeak(const float* block, const float* around, int stride, Point2f& shift)
{
    Matx<float, SHIFTS, SHIFTS> products;
    kernels().channels->correlate(block, around, BLOCK_SIDE, stride, products.val);
    const float* best = std::max_element(products.val, products.val + SHIFTS * SHIFTS);
    float rim = 0;
    for (int k = 0; k < SHIFTS; ++k)
        rim = std::max({rim, products(0, k), products(SHIFTS - 1, k), products(k, 0),
                        products(k, SHIFTS - 1)});
    if (!(rim < RIDGE * *best))
        return false;
    const int index = static_cast<int>(best - products.val);
    shift = Point2f(Point(index % SHIFTS - REACH, index / SHIFTS - REACH)) +
            Point2f(peakOffset(best[-1], *best, best[1]),
                    peakOffset(best[-SHIFTS], *best, best[SHIFTS]));
    return true;
}

} // namespace

float fitRobustly(const PairSpan& pairs, float first, float last, float perspective, Matx33f& map)
{
    std::vector<float> weights(pairs.size + PADDING);
    // Each round halves the area in which a match has weight. The one after `last` only counts.
    for (int round = 0;; ++round)
    {
        const float scale2 = std::ldexp(square(first), -round);
        const float sharpness = 1 / (4 * std::max(scale2, square(last)));
        float total = 0;
        for (int i = 0; i < pairs.size; ++i)
        {
            const Point2f error =
                project(map, Point2f(pairs.x[i], pairs.y[i])) - Point2f(pairs.u[i], pairs.v[i]);
            total += weights[i] = square(std::max(0.f, 1 - error.dot(error) * sharpness));
        }
        if (2 * scale2 < square(last))
            return total;
        if (total < FREE_MATCHES || !fitHomography(pairs, weights.data(), perspective, map))
            return 0;
    }
}

BlockMatches matchBlocks(const Pyramid& image1, const Pyramid& image2, const Proposal& proposal,
                         const Rect2f& region, float area, const Bend& bend)
{
    BlockMatches found = {};
    const Overlap overlap = findOverlap(region, image2.size(), proposal, area);
    if (std::min(overlap.size.width, overlap.size.height) < 4 * BLOCK_SIDE)
        return found;
    const Matx33f toImage2 = proposal.homography * overlap.toImage1;
    const Mat4f first = paddedPattern(image1, overlap.toImage1, overlap.size);
    const Mat4f second = paddedPattern(image2, toImage2, overlap.size);

    const Matx33f fromImage2 = toImage2.inv();
    const auto targetOf = [&](const Point2f& p, const Point2f& q) {
        return project(toImage2, q) + (bend ? bend(project(overlap.toImage1, p)) : Point2f());
    };

    // Blocks overlap by half. Each is sought around the cell to which the view bends, and its peak
    // is listed without the bend.
    Pairs peaks;
    peaks.resize(static_cast<int>(first.total()) / square(BLOCK_SIDE / 2));
    int tried = 0, count = 0;
    const Point search = Point(1, 1) * (BLOCK_SIDE + 2 * REACH);
    const Rect corners(Point(), Point(first.size()) - search + Point(1, 1));
    for (int y = 0; y < corners.height; y += BLOCK_SIDE / 2)
        for (int x = 0; x < corners.width; x += BLOCK_SIDE / 2)
        {
            const Point2f p = Channels::pixelOf(
                Point2f(Point(2 * x + BLOCK_SIDE - 1, 2 * y + BLOCK_SIDE - 1)) / 2);
            const Point2f bent = bend ? (project(fromImage2, targetOf(p, p)) - p) / 2 : Point2f();
            const Point own(x, y), other = Point2f(own) + bent;
            if (!corners.contains(other) || first(own + search / 2) == Vec4f() ||
                second(other + search / 2) == Vec4f())
                continue;
            ++tried;
            Point2f shift;
            if (!findPeak(first(y + REACH, x + REACH).val, second(other).val,
                          static_cast<int>(first.step1()), shift))
                continue;
            const Point2f q = p + 2 * (Point2f(other - own) + shift - bent);
            peaks.set(count++, p.x, p.y, q.x, q.y);
        }
    peaks.resize(count);

    Matx33f correction = Matx33f::eye();
    const PairSpan pairs = peaks.span();
    if (fitRobustly(pairs, REACH, 0.75f * SAME_POINT, USUAL_PERSPECTIVE, correction) == 0)
        return found;
    for (int i = 0; i < count; ++i)
    {
        const Point2f p(pairs.x[i], pairs.y[i]), q(pairs.u[i], pairs.v[i]);
        if (norm(project(correction, p) - q) > SAME_POINT)
            continue;
        found.sources.push_back(project(overlap.toImage1, p));
        found.targets.push_back(targetOf(p, q));
    }
    if (found.sources.empty())
        return found;
    const float hits = static_cast<float>(found.sources.size());
    const float chance = static_cast<float>(CV_PI) * square(SAME_POINT / 2 / (SHIFTS - 2));
    // Each cell lies in four blocks, so four count as one.
    found.refined = {toImage2 * correction * overlap.toImage1.inv(),
                     centreOf(boxAround(found.sources)),
                     negLogBinomialTail(hits, static_cast<float>(tried), chance) / 4};
    return found;
}

// Coarse blocks reach far and bear distortion, and fine ones are many and precise. So this goes
// from coarse to fine while the significance grows, and gives up on a hopeless one.
BlockMatches refineOnBlocks(const Pyramid& image1, const Pyramid& image2, const Proposal& proposal,
                            const Rect2f& region, const Bend& bend)
{
    BlockMatches best = {{proposal.homography, proposal.centre, 0}, {}, {}};
    // A frame enlarges the region twice at the most.
    const float last = std::min(FINEST_FRAME, 2 * region.area());
    for (float area = std::min(COARSEST_FRAME, last); area <= last; area *= 2)
    {
        BlockMatches found = matchBlocks(image1, image2, best.refined, region, area, bend);
        if (found.refined.support <= std::max(best.refined.support, CONFIRMED / 4))
            break;
        best = std::move(found);
    }
    return best.refined.support < CONFIRMED ? BlockMatches() : best;
}

} // namespace svmcv
} // namespace cv
