// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "estimator.hpp"

namespace cv {
namespace svmcv {
namespace {

//! In pixels: the first and the last scale of an epipolar matrix. A map's error holds the noise of
//! both images and what unevenness its plane has, and it is told from chance at a wider noise.
const NoiseRange LINE_SCALES = {0.6f, 16}, MAP_SCALES = {0.75f, 256};

//! A noise above this share of its range may be larger than it seems.
const float CRAMPED_SHARE = 0.75f;

//! Points lie along a line if they are no thicker than their noise, and this share of their length.
const double LINE_ASPECT = 0.03;

std::vector<int> listInliers(const GeometricModel& model, const Hypothesis& hypothesis,
                             const PairSpan& pairs)
{
    return model.listWithin(USUAL_NOISES * hypothesis.noise, hypothesis, pairs);
}

} // namespace

Estimator::Estimator(const Matches& matches, const std::vector<Piece>& pieces,
                     WeightedMatches weighted, bool tracked)
    : matches_(matches), pieces_(pieces), leastNoise_(roundingNoise(matches)),
      chance_(matches, tracked), weighted_(std::move(weighted))
{
}

void Estimator::polish(const GeometricModel& model, Hypothesis& hypothesis)
{
    Optimiser(model, rangeAt(hypothesis.scale)).polish(weighted_, hypothesis);
    hypothesis.significance = chance_.significanceOf(model, hypothesis);
}

Hypothesis Estimator::fit(const GeometricModel& model, const Effort& effort, const Search& search)
{
    const NoiseRange& scales = model.isMap() ? MAP_SCALES : LINE_SCALES;
    const float first = std::max(scales.least * weighted_.pixel, leastNoise_);
    const float total = std::accumulate(weighted_.share.begin(), weighted_.share.end(), 0.f);
    // Noisy matches are significant only where a good share of them is right.
    const int least = std::min(effort.least, BATCH);
    const float most = static_cast<float>(effort.most) / 2 * std::min(SMALL_SAMPLE / total, 1.f);
    const Effort wider = {least, std::max(least, cvRound(most))};
    // Many keypoints come from a detector, whose noise is small unless it proves larger.
    const bool detected = matches_.list && matches_.pairs.size() > PROBES;

    const PairSpan pairs = weighted_.pairs.span();
    Hypothesis best;
    for (int level = 0;; ++level)
    {
        const float scale = first * std::pow(SCALE_STEP, static_cast<float>(level));
        if (level > 0 && !(scale < scales.most * weighted_.pixel))
            break;
        Hypothesis found = search(scale, level == 0 ? effort : wider);
        if (!found.exists())
            continue;
        found.scale = scale;
        polish(model, found);
        const bool significant = isSignificant(found),
                   cramped = found.noise > CRAMPED_SHARE * rangeAt(scale).most;
        const bool misfit =
            significant && (cramped || best.exists()) &&
            errorsAreSmooth(model, found.matrix, pairs, listInliers(model, found, pairs));
        if (!best.exists() || (significant && !misfit && found.significance > best.significance))
            best = found;
        // Many inliers, or all, are no lucky part of a noisier set.
        const bool settled =
            significant && found.inliers > std::min<float>(SMALL_SAMPLE, total - 0.5f);
        if (misfit || (!cramped && (settled || detected)))
            break;
    }
    if (best.exists() && !isSignificant(best) && !pieces_.empty())
        inheritSignificance(model, best);
    return best;
}

//! The sheets' test also knows of neighbours and keypoints. What it proves of a piece, it proves of
//! a matrix that most of the piece obeys.
void Estimator::inheritSignificance(const GeometricModel& model, Hypothesis& hypothesis)
{
    // A small piece covers no more places than a homography fits by chance.
    if (model.shape.sampleSize == 4)
    {
        hypothesis.matrix = pieces_[strongestFirst(pieces_)[0]].forward.homography;
        hypothesis.noise = hypothesis.scale;
        polish(model, hypothesis);
    }
    std::vector<int> balance(pieces_.size() + 1);
    for (const int owner : weighted_.owner)
        --balance[owner + 1];
    for (const int i : listInliers(model, hypothesis, weighted_.pairs.span()))
        balance[weighted_.owner[i] + 1] += 2;
    for (size_t p = 0; p < pieces_.size(); ++p)
        if (balance[p + 1] > 0)
            hypothesis.significance = std::max(hypothesis.significance, pieces_[p].significance);
}

Hypothesis Estimator::searchMap(const GeometricModel& model, float scale,
                                const Effort& effort) const
{
    const WeightedMatches places = countedBy(MAP_PLACES);
    // At one noise for all, a precise motion has no advantage over a larger one.
    Ransac ransac(model, places, {scale, scale});
    ransac.search(effort);
    return bestOf(ransac.finish());
}

Hypothesis Estimator::fitMap(const GeometricModel& model, const Effort& effort)
{
    return fit(model, effort, [&](float scale, const Effort& samples) {
        return searchMap(model, scale, samples);
    });
}

bool errorsAreSmooth(const GeometricModel& model, const Matx33d& matrix, const PairSpan& pairs,
                     const std::vector<int>& list)
{
    const Pairs sample(pairs, evenSample(list, 2 * PROBES));
    const PairSpan probes = sample.span();
    const auto errorOf = [&](int i) {
        const Vec3d mapped = matrix * sourceOf(probes, i), target = targetOf(probes, i);
        return model.isMap() ? mapped / mapped[2] - target : Vec3d(mapped.dot(target), 0, 0);
    };
    int balance = 0;
    for (int i = 0; i < probes.size; ++i)
    {
        const int k = nearestSource(probes, probes.x[i], probes.y[i], SAME_PIXELS);
        balance += k >= 0 && errorOf(i).dot(errorOf(k)) > 0 ? 1 : -1;
    }
    // Under noise the balance has a deviation of about the root of the count.
    return balance > USUAL_NOISES * std::sqrt(probes.size);
}

bool spansPlane(const GeometricModel& model, const Hypothesis& map, const PairSpan& pairs)
{
    // The solver has judged a minimal set, whose noise is unknown.
    if (map.significance == 0 || model.shape.sampleSize <= 2)
        return true;
    const std::vector<int> inliers = listInliers(model, map, pairs);
    for (const PairSpan& seen : {pairs, swapped(pairs)})
    {
        Matx33d sums;
        for (const int i : inliers)
            sums += sourceOf(seen, i) * sourceOf(seen, i).t();
        // A map fits a few points far off a long line whether they are right or not.
        const Matx33d inverse = sums.inv();
        int dropped = 0;
        for (const int i : inliers)
        {
            const Vec3d point = sourceOf(seen, i);
            if (point.dot(inverse * point) * static_cast<double>(inliers.size()) > SMALL_SAMPLE &&
                ++dropped < model.shape.sampleSize)
                sums -= point * point.t();
        }
        sums *= 1 / sums(2, 2);
        const Vec2d mean(sums(0, 2), sums(1, 2));
        const Matx22d covariance = sums.get_minor<2, 2>(0, 0) - mean * mean.t();
        // For a thin ellipse, the trace is the larger eigenvalue.
        const double length2 = trace(covariance);
        if (!(determinant(covariance) / length2 >
              std::min<double>(square(2 * map.noise), square(LINE_ASPECT) * length2)))
            return false;
    }
    return true;
}

} // namespace svmcv
} // namespace cv
