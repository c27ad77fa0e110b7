// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "aligner.hpp"

#include "../base/parallel.hpp"
#include "../base/robust.hpp"
#include "../mapping/derived_models.hpp"
#include "tracker.hpp"

namespace cv {
namespace svmcv {
namespace {

//! Of the tested matches, this share must align before any moves. On images that are not those of
//! the views, a few in a hundred do.
const double MIN_SHARE = 0.25;

//! What no patch can tell, in pixels: the errors of the lens, and of a surface that is not flat.
const float MIN_DEVIATION = 0.1f;

//! A patch overrules a view from this many deviations on. Blur and stripes have long tails.
const float OVERRULING_DEVIATIONS = 5.5f;

//! The kept matches in order, each with the derivative of its view across half a patch.
std::vector<Track> tracksOf(const Model& model)
{
    const PairSpan kept = model.kept.span();
    const float step = HALF_PATCH / 2;
    const float scale = static_cast<float>(model.frame2.unit / model.frame1.unit) / (2 * step);
    std::vector<Track> tracks(kept.size);
    forEachRun(kept.size, [&](const Range& run) {
        Pairs cross;
        cross.resize(4);
        Errors errors;
        for (int i = run.start; i < run.end; ++i)
        {
            const float x = kept.x[i], y = kept.y[i], u = kept.u[i], v = kept.v[i];
            cross.set(0, x - step, y, u, v);
            cross.set(1, x + step, y, u, v);
            cross.set(2, x, y - step, u, v);
            cross.set(3, x, y + step, u, v);
            errors.measure(model.pieces[model.keptPiece[i]].forward, cross.span());
            tracks[i].source = model.frame1.toCaller(x, y);
            tracks[i].target = model.frame2.toCaller(u, v);
            tracks[i].piece = model.keptPiece[i];
            tracks[i].shape = Matx22f(errors.u[0] - errors.u[1], errors.u[2] - errors.u[3],
                                      errors.v[0] - errors.v[1], errors.v[2] - errors.v[3]) *
                              scale;
        }
    });
    return tracks;
}

//! Counts the tracks whose outcome is at least this favourable.
int countFrom(const std::vector<Track>& tracks, Outcome least)
{
    return static_cast<int>(std::count_if(
        tracks.begin(), tracks.end(), [=](const Track& track) { return track.outcome >= least; }));
}

//! A patch on an edge agrees with many a wrong place, so it counts neither for nor against.
bool enoughAlign(const std::vector<Track>& tracks, float pitch)
{
    int vague = 0;
    for (const Track& track : tracks)
        vague += track.aligned() && track.deviation > NEAR * pitch;
    const int fixed = countFrom(tracks, Outcome::ALIGNED) - vague;
    return fixed >= std::min<int>(MIN_MATCHES, static_cast<int>(tracks.size())) &&
           fixed >= MIN_SHARE * (countFrom(tracks, Outcome::DISAGREES) - vague);
}

//! From the prediction of each track's view to its target, in the caller's pixels.
std::vector<Vec2f> offsetsFromViews(const Model& model, const std::vector<Track>& tracks)
{
    std::vector<Vec2f> offsets;
    Pairs pairs;
    Errors errors;
    for (size_t first = 0, end = 0; first < tracks.size(); first = end)
    {
        while (end < tracks.size() && tracks[end].piece == tracks[first].piece)
            ++end;
        pairs.resize(static_cast<int>(end - first));
        for (int k = 0; k < pairs.size(); ++k)
        {
            const Point2f p = model.frame1.toWorking(tracks[first + k].source);
            const Point2f q = model.frame2.toWorking(tracks[first + k].target);
            pairs.set(k, p.x, p.y, q.x, q.y);
        }
        errors.measure(model.pieces[tracks[first].piece].forward, pairs.span());
        for (int k = 0; k < pairs.size(); ++k)
            offsets.push_back(Vec2f(errors.u[k], errors.v[k]) * model.frame2.unit);
    }
    return offsets;
}

//! Puts back each match that had followed its view more closely than its patch can place it, unless
//! the patch clearly refutes it.
void restorePrecise(const Model& model, const std::vector<Track>& starts,
                    std::vector<Track>& tracks)
{
    const std::vector<Vec2f> offsets = offsetsFromViews(model, starts);
    for (size_t i = 0; i < starts.size(); ++i)
    {
        const float deviation =
            std::hypot(tracks[i].deviation, MIN_DEVIATION) * std::max(1.f, tracks[i].scale());
        if (norm(offsets[i]) < deviation / 2 &&
            norm(starts[i].target - tracks[i].target) < NOISE_DEVIATIONS * deviation)
        {
            tracks[i].target = starts[i].target;
            tracks[i].covariance = Matx22f();
        }
    }
}

//! Views weigh all points alike, and would follow vague ones. So a track leaves its former view
//! only along the directions that its patch fixes better than that view does.
void shrinkToViews(const Model& model, std::vector<Track>& tracks)
{
    const std::vector<Vec2f> offsets = offsetsFromViews(model, tracks);
    const float usual = medianOfAligned(tracks, [](const Track& track) { return track.deviation; });
    const float span =
        std::max({model.frame1.extent.width, model.frame1.extent.height, SAME_PIXELS}) / 2;
    const auto basisOf = [&](const Track& track) {
        const Point2d p = model.frame1.toWorking(track.source) / span;
        return Vec6d(1, p.x, p.y, p.x * p.x, p.x * p.y, p.y * p.y);
    };
    // The precise tracks tell how far the views are off, and the quadratic part of that.
    std::vector<float> errors2;
    Matx66d normal = Matx66d::eye();
    Matx<double, 6, 2> sums;
    for (size_t i = 0; i < tracks.size(); ++i)
        if (tracks[i].aligned() && tracks[i].deviation <= usual)
        {
            errors2.push_back(offsets[i].dot(offsets[i]));
            const Vec6d basis = basisOf(tracks[i]);
            const Vec6d weighted = basis * robustWeight(errors2.back(), square(usual));
            normal += weighted * basis.t();
            sums += weighted * Vec2d(offsets[i]).t();
        }
    const Matx<double, 2, 6> bias = normal.solve(sums, DECOMP_CHOLESKY).t();
    // Where precise tracks leave the views by more than their noise, as under parallax, the views
    // soon count for nothing.
    const float typical2 = median(std::move(errors2));
    const float viewError2 = typical2 * square(typical2 / square(usual)) + FLT_EPSILON;
    for (size_t i = 0; i < tracks.size(); ++i)
    {
        if (!tracks[i].aligned())
            continue;
        const Matx22f& covariance = tracks[i].covariance;
        const float angle =
            std::atan2(2 * covariance(0, 1), covariance(0, 0) - covariance(1, 1)) / 2;
        const Vec2f along(std::cos(angle), std::sin(angle));
        for (const Vec2f& axis : {along, Vec2f(-along[1], along[0])})
        {
            const float offset = axis.dot(offsets[i] - Vec2f(bias * basisOf(tracks[i])));
            const float variance =
                std::max(axis.dot(covariance * axis) -
                             square(MIN_DEVIATION * std::max(1.f, tracks[i].scale())),
                         0.f);
            const float odds =
                square(square(OVERRULING_DEVIATIONS) * variance / (square(offset) + viewError2));
            tracks[i].target -= Point2d(Point2f(axis * (offset - offset / (1 + odds))));
        }
    }
}

//! Drops each tested match that fares worse than most, by making it a row that is not finite.
void dropRefuted(std::vector<Track>& tracks)
{
    const int half = countFrom(tracks, Outcome::DISAGREES) / 2;
    const Outcome usual = countFrom(tracks, Outcome::ALIGNED) > half   ? Outcome::ALIGNED
                          : countFrom(tracks, Outcome::SIMILAR) > half ? Outcome::SIMILAR
                                                                       : Outcome::DISAGREES;
    for (Track& track : tracks)
        if (track.outcome != Outcome::UNTESTED && track.outcome < usual)
            track.target.x = std::numeric_limits<double>::quiet_NaN();
}

//! A match that was not moved has a deviation of one `pitch`.
Model learnTracks(const std::vector<Track>& tracks, float pitch, const Settings& settings,
                  Learner learn)
{
    std::vector<Point2d> sources, targets;
    std::vector<float> deviations;
    for (const Track& track : tracks)
    {
        sources.push_back(track.source);
        targets.push_back(track.target);
        deviations.push_back(track.aligned() ? std::hypot(track.deviation, MIN_DEVIATION) : pitch);
    }
    return learn(makeMatches(PointList(sources), PointList(targets), deviations.data()), settings);
}

bool areEqual(const Cameras& a, const Cameras& b)
{
    return a.size() == b.size() &&
           std::equal(a.begin(), a.end(), b.begin(), [](const Camera& x, const Camera& y) {
               return x.matrix == y.matrix && x.distortion == y.distortion;
           });
}

//! Whether the settings could have given the model.
bool suits(const Model& model, const Settings& settings)
{
    return model.method == settings.method &&
           (model.geometry.kind == GEOMETRY_NONE ||
            areEqual(model.geometry.cameras, settings.cameras)) &&
           (settings.threshold == 0 || thresholdOf(model) <= settings.threshold) &&
           (settings.maxSheets == 0 || model.sheets <= settings.maxSheets);
}

//! The model of the kept matches as they are. Learning it again could only lose some of them.
Model leaveUnmoved(const Model& model, const Settings& settings, Learner learn)
{
    if (model.kept.size() > 0 && !suits(model, settings))
        return learnTracks(tracksOf(model), 1, settings, learn);
    Model same = model;
    same.aligned = false;
    same.inputSize = model.kept.size();
    std::iota(same.keptRow.begin(), same.keptRow.end(), 0);
    return same;
}

//! Whether a model keeps most of the aligned matches, which are its first rows.
bool keepsMost(const Model& model, const std::vector<Track>& tracks, int matches)
{
    const auto kept = std::count_if(model.keptRow.begin(), model.keptRow.end(), [&](int row) {
        return row < matches && tracks[row].aligned();
    });
    return 2 * kept > std::count_if(tracks.begin(), tracks.begin() + matches,
                                    [](const Track& track) { return track.aligned(); });
}

} // namespace

Model alignModel(InputArray image1, InputArray image2, const Model& model, const Settings& settings,
                 Learner learn, InputArray mask1, InputArray mask2)
{
    const Mat pixels1 = readImage(image1, "image1"), pixels2 = readImage(image2, "image2");
    const Mat used1 = readMask(mask1, pixels1, "mask1"), used2 = readMask(mask2, pixels2, "mask2");
    if (model.kept.size() == 0)
        return leaveUnmoved(model, settings, learn);
    const Pyramid pyramid1(pixels1, used1), pyramid2(pixels2, used2);
    Model aligned = alignPyramids(pyramid1, pyramid2, model, settings, learn);
    if (aligned.aligned || pyramid1.levels() == 0 || pyramid2.levels() == 0)
        return aligned;
    // Brightness may not carry over between sensors. Edges do, in cells of 2 pixels.
    return alignPyramids(pyramid1.edges(), pyramid2.edges(), model, settings, learn, 2);
}

Model alignPyramids(const Pyramid& pyramid1, const Pyramid& pyramid2, const Model& model,
                    const Settings& settings, Learner learn, double grain)
{
    const int matches = model.kept.size();
    if (pyramid1.levels() == 0 || pyramid2.levels() == 0)
        return leaveUnmoved(model, settings, learn);

    const Tracker tracker(pyramid1, pyramid2,
                          std::max(grain, std::min(model.frame1.unit, model.frame2.unit)));
    const std::vector<Track> starts = tracksOf(model);
    std::vector<Track> tracks = starts;
    tracker.alignMatches(tracks);
    if (!enoughAlign(tracks, tracker.pitch()))
        return leaveUnmoved(model, settings, learn);

    const std::vector<Track> corners = propagate(tracker, tracks);
    restorePrecise(model, starts, tracks);
    dropRefuted(tracks);
    tracks.insert(tracks.end(), corners.begin(), corners.end());
    // The estimators of the other methods weigh each point by its deviation.
    if (settings.method == METHOD_SHEETS && countFrom(tracks, Outcome::ALIGNED) > 0)
        shrinkToViews(model, tracks);
    Model aligned = learnTracks(tracks, tracker.pitch(), settings, learn);

    // Corners spread over creases, and may outvote the surface that was matched. Only a rigid
    // motion is the better for that: all surfaces share it.
    if (settings.method != METHOD_RIGID && !corners.empty() && !keepsMost(aligned, tracks, matches))
    {
        tracks.resize(matches);
        aligned = learnTracks(tracks, tracker.pitch(), settings, learn);
    }
    const bool lost = aligned.kept.size() == 0 || (aligned.geometry.kind == GEOMETRY_NONE &&
                                                   model.geometry.kind != GEOMETRY_NONE);
    aligned.aligned = aligned.kept.size() > 0;
    return lost && suits(model, settings) ? leaveUnmoved(model, settings, learn) : aligned;
}

} // namespace svmcv
} // namespace cv
