// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "aligner.hpp"

#include "../base/parallel.hpp"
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

//! The kept matches in order, each with the derivative of its view across half a patch.
std::vector<Track> tracksOf(const Model& model)
{
    const PairSpan kept = model.kept.span();
    const float step = HALF_PATCH / 2;
    const float scale = static_cast<float>(model.frame2.unit / model.frame1.unit) / (2 * step);
    std::vector<Track> tracks(kept.size);
    forEachRun(kept.size, [&](const Range& run) {
        Pairs cross;
        cross.resize(5);
        Errors errors;
        for (int i = run.start; i < run.end; ++i)
        {
            const float x = kept.x[i], y = kept.y[i], u = kept.u[i], v = kept.v[i];
            cross.set(0, x - step, y, u, v);
            cross.set(1, x + step, y, u, v);
            cross.set(2, x, y - step, u, v);
            cross.set(3, x, y + step, u, v);
            cross.set(4, x, y, u, v);
            errors.measure(model.pieces[model.keptPiece[i]].forward, cross.span());
            tracks[i].source = model.frame1.toCaller(x, y);
            tracks[i].target = model.frame2.toCaller(u, v);
            tracks[i].residual =
                std::sqrt(errors.error2[4]) * static_cast<float>(model.frame2.unit);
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

bool enoughAlign(const std::vector<Track>& tracks)
{
    const int aligned = countFrom(tracks, Outcome::ALIGNED);
    return aligned >= std::min<int>(MIN_MATCHES, static_cast<int>(tracks.size())) &&
           aligned >= MIN_SHARE * countFrom(tracks, Outcome::DISAGREES);
}

//! Whether the matches came more precise than patches can make them: they moved by less than the
//! patches' own error, and had followed their views far more closely still.
bool cameMorePrecise(const std::vector<Track>& before, const std::vector<Track>& after)
{
    const auto start = [&](const Track& track) -> const Track& {
        return before[&track - after.data()];
    };
    const float correction = medianOfAligned(after, [&](const Track& track) {
        return static_cast<float>(norm(track.target - start(track).target));
    });
    const float deviation = medianOfAligned(
        after, [](const Track& track) { return track.deviation * std::max(1.f, track.scale()); });
    return correction < deviation && medianOfAligned(after, [&](const Track& track) {
                                         return start(track).residual;
                                     }) < correction / 2;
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
    return learn(makeMatches(PointList(Mat(sources)), PointList(Mat(targets)), deviations.data()),
                 settings);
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
    return alignPyramids(Pyramid(pixels1, used1), Pyramid(pixels2, used2), model, settings, learn);
}

Model alignPyramids(const Pyramid& pyramid1, const Pyramid& pyramid2, const Model& model,
                    const Settings& settings, Learner learn)
{
    const int matches = model.kept.size();
    if (pyramid1.levels() == 0 || pyramid2.levels() == 0)
        return leaveUnmoved(model, settings, learn);

    const Tracker tracker(pyramid1, pyramid2, std::min(model.frame1.unit, model.frame2.unit));
    const std::vector<Track> starts = tracksOf(model);
    std::vector<Track> tracks = starts;
    tracker.alignMatches(tracks);
    if (!enoughAlign(tracks))
        return leaveUnmoved(model, settings, learn);

    const std::vector<Track> corners = propagate(tracker, tracks);
    if (enoughAlign(tracks) && cameMorePrecise(starts, tracks))
        for (int i = 0; i < matches; ++i)
            if (tracks[i].aligned() && tracker.gapBetween(starts[i], tracks[i]) < 1)
                tracks[i].target = starts[i].target;
    dropRefuted(tracks);
    tracks.insert(tracks.end(), corners.begin(), corners.end());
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
    aligned.aligned = !lost;
    return lost && suits(model, settings) ? leaveUnmoved(model, settings, learn) : aligned;
}

} // namespace svmcv
} // namespace cv
