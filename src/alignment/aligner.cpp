// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "aligner.hpp"

#include "local_shapes.hpp"
#include "propagation.hpp"

namespace cv {
namespace svmcv {
namespace {

const float MIN_SHARE = 0.25f;
const float UNMOVED_DEVIATION = 1;
const float FLOOR_DEVIATION = 0.1f;
const float DROP_DOUBTFUL = 0;
const float GROW = 1;

int countOf(const std::vector<Track>& tracks, Outcome outcome)
{
    return static_cast<int>(std::count_if(tracks.begin(), tracks.end(), [=](const Track& track) {
        return track.outcome == outcome;
    }));
}

//! The share of the tested matches that are aligned, or 0 if those are too few to tell.
float alignedShare(const std::vector<Track>& tracks)
{
    const int aligned = countOf(tracks, Outcome::ALIGNED), all = static_cast<int>(tracks.size());
    if (aligned < std::min<int>(MIN_MATCHES, all))
        return 0;
    return static_cast<float>(aligned) /
           static_cast<float>(all - countOf(tracks, Outcome::UNTESTED));
}

//! A track's deviation is its keypoints' size and its descriptor distance, so that the estimator
//! prefers the precise ones.
Model learnTracks(const std::vector<Track>& tracks, bool drop, float unit, const Settings& settings,
                  Learner learn)
{
    const int count = static_cast<int>(tracks.size());
    std::vector<Point2d> sources(count), targets(count);
    std::vector<KeyPoint> keypoints(count);
    std::vector<DMatch> list(count);
    for (int i = 0; i < count; ++i)
    {
        const Track& track = tracks[i];
        sources[i] = track.source;
        targets[i] = track.target;
        if (drop && (track.outcome == Outcome::DISAGREES ||
                     (DROP_DOUBTFUL && track.outcome != Outcome::ALIGNED)))
            targets[i].x = std::numeric_limits<double>::quiet_NaN();
        keypoints[i].size = track.outcome == Outcome::ALIGNED
                                ? std::hypot(track.deviation, FLOOR_DEVIATION)
                                : UNMOVED_DEVIATION * unit;
        list[i] = DMatch(i, i, keypoints[i].size);
    }
    return learn(makeMatches(KeypointList(keypoints, sources.data()),
                             KeypointList(keypoints, targets.data()), list),
                 settings);
}

//! Whether the settings could have given the model.
bool suits(const Model& model, const Settings& settings)
{
    const bool geometric = settings.method != METHOD_SHEETS && settings.method != METHOD_GLOBAL;
    return geometric == (model.geometry.kind != GEOMETRY_NONE) &&
           (!geometric || model.geometry.cameras.size() == settings.cameras.size()) &&
           (settings.threshold == 0 || model.threshold <= settings.threshold) &&
           (settings.maxSheets == 0 || model.sheets <= settings.maxSheets);
}

//! The model of the kept matches as they are. Learning again could only lose some of them.
Model leaveUnmoved(const Model& model, const Settings& settings, Learner learn)
{
    if (model.kept.size() > 0 && !suits(model, settings))
        return learnTracks(tracksOf(model), false, 1, settings, learn);
    Model same = model;
    same.inputSize = model.kept.size();
    std::iota(same.keptRow.begin(), same.keptRow.end(), 0);
    return same;
}

} // namespace

Model alignModel(InputArray image1, InputArray image2, const Model& model, const Settings& settings,
                 Learner learn)
{
    const Mat pixels1 = readImage(image1, "image1"), pixels2 = readImage(image2, "image2");
    if (model.kept.size() == 0)
        return leaveUnmoved(model, settings, learn);
    const Pyramid pyramid1(pixels1), pyramid2(pixels2);
    if (pyramid1.levels() == 0 || pyramid2.levels() == 0)
        return leaveUnmoved(model, settings, learn);

    const float unit = static_cast<float>(
        std::min(std::max(1.0, std::min(model.frame1.unit, model.frame2.unit)), 64.0));
    const Tracker tracker(pyramid1, pyramid2, 1 + cvRound(std::log2(unit)));
    std::vector<Track> tracks = tracksOf(model);
    tracker.align(tracks, false);
    if (alignedShare(tracks) < MIN_SHARE)
        return leaveUnmoved(model, settings, learn);

    const std::vector<Track> corners =
        GROW ? propagate(tracker, pyramid1.size(), tracks) : std::vector<Track>();
    const bool drop = alignedShare(tracks) > 0.5f;
    tracks.insert(tracks.end(), corners.begin(), corners.end());
    Model aligned = learnTracks(tracks, drop, unit, settings, learn);
    if (aligned.kept.size() == 0 ||
        (aligned.geometry.kind == GEOMETRY_NONE && model.geometry.kind != GEOMETRY_NONE &&
         suits(model, settings)))
        return leaveUnmoved(model, settings, learn);
    return aligned;
}

} // namespace svmcv
} // namespace cv
