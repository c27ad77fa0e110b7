// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "aligner.hpp"

#include "../base/robust.hpp"
#include "../geometry/algebra.hpp"
#include "../mapping/derived_models.hpp"
#include "tracker.hpp"

namespace cv {
namespace svmcv {
namespace {

//! From the prediction of each track's view to its target, in the caller's pixels. The sources are
//! first moved by `step`, in working units.
std::vector<Vec2f> offsetsFromViews(const Model& model, const std::vector<Track>& tracks,
                                    const Point2f& step = Point2f())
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
            const Point2f p = model.frame1.toWorking(tracks[first + k].source) + step;
            const Point2f q = model.frame2.toWorking(tracks[first + k].target);
            pairs.set(k, p.x, p.y, q.x, q.y);
        }
        errors.measure(model.pieces[tracks[first].piece].forward, pairs.span());
        for (int k = 0; k < pairs.size(); ++k)
            offsets.push_back(Vec2f(errors.u[k], errors.v[k]) * model.frame2.unit);
    }
    return offsets;
}

//! The kept matches in order, each with the derivative of its view across half a patch.
std::vector<Track> tracksOf(const Model& model)
{
    const PairSpan kept = model.kept.span();
    std::vector<Track> tracks(kept.size);
    for (int i = 0; i < kept.size; ++i)
    {
        tracks[i].source = model.frame1.toCaller(kept.x[i], kept.y[i]);
        tracks[i].target = model.frame2.toCaller(kept.u[i], kept.v[i]);
        tracks[i].piece = model.keptPiece[i];
    }
    for (const Point2f& axis : {Point2f(1, 0), Point2f(0, 1), Point2f(-1, 0), Point2f(0, -1)})
    {
        const std::vector<Vec2f> offsets = offsetsFromViews(model, tracks, axis * HALF_PATCH / 2);
        for (int i = 0; i < kept.size; ++i)
            tracks[i].shape -= offsets[i] * Vec2f(axis / (HALF_PATCH * model.frame1.unit)).t();
    }
    return tracks;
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
        const Vec2f along = vaguestAxis(covariance);
        for (const Vec2f& axis : {along, Vec2f(-along[1], along[0])})
        {
            const float offset = axis.dot(offsets[i] - Vec2f(bias * basisOf(tracks[i])));
            const float variance =
                std::max(axis.dot(covariance * axis) -
                             square(MIN_DEVIATION * std::max(1.f, tracks[i].scale())),
                         0.f);
            // Blur and stripes have long tails, so a patch overrules a view at twice its noise.
            const float odds =
                square(square(2 * NOISE_DEVIATIONS) * variance / (square(offset) + viewError2));
            tracks[i].target -= Point2d(Point2f(axis * (offset - offset / (1 + odds))));
        }
    }
}

//! If most tested matches align, drops the others by making them rows that are not finite. What is
//! then too little for a sheet goes too: another sheet would take it for scattered depths.
void dropRefuted(const Model& model, std::vector<Track>& tracks)
{
    const auto sheetOf = [&](const Track& track) { return model.pieces[track.piece].sheet; };
    std::vector<int> refuted(model.sheets + 1), left(refuted.size());
    int balance = 0;
    for (int i = 0; i < model.kept.size(); ++i)
        balance += tracks[i].aligned() - tracks[i].refuted();
    for (const Track& track : tracks)
        ++(track.refuted() ? refuted : left)[sheetOf(track)];
    for (Track& track : tracks)
        if (balance > 0 && (track.refuted() ||
                            (refuted[sheetOf(track)] > 0 && left[sheetOf(track)] <= MIN_MATCHES)))
        {
            track.target.x = std::numeric_limits<double>::quiet_NaN();
            track.outcome = Outcome::DISAGREES;
        }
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

//! Whether the settings could have given the model.
bool suits(const Model& model, const Settings& settings)
{
    const Cameras& cameras = model.geometry.cameras;
    const auto areEqual = [](const Camera& a, const Camera& b) {
        return a.matrix == b.matrix && a.distortion == b.distortion;
    };
    return model.method == settings.method &&
           (model.geometry.kind == GEOMETRY_NONE ||
            (cameras.size() == settings.cameras.size() &&
             std::equal(cameras.begin(), cameras.end(), settings.cameras.begin(), areEqual))) &&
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
    int kept = 0;
    for (const int row : model.keptRow)
        kept += row < matches && tracks[row].aligned();
    return 2 * kept >
           std::count_if(tracks.begin(), tracks.begin() + matches, std::mem_fn(&Track::aligned));
}

//! Learns from the tracks that the `starts` have become, and from further corners.
Model learnAligned(const Model& model, const std::vector<Track>& starts, std::vector<Track> tracks,
                   const std::vector<Track>& corners, float pitch, const Settings& settings,
                   Learner learn)
{
    const int matches = model.kept.size();
    restorePrecise(model, starts, tracks);
    // On blur and stripes, each corner starts from the error of the last, and so they drift. A
    // matrix outvotes those, but a view would bend to them: it gets none that may err by a pitch.
    for (const Track& corner : corners)
        if (settings.method != METHOD_SHEETS ||
            largestEigenvalue(corner.covariance) <= square(pitch * std::max(1.f, corner.scale())))
            tracks.push_back(corner);
    dropRefuted(model, tracks);
    // The estimators of the other methods weigh each point by its deviation.
    if (settings.method == METHOD_SHEETS &&
        std::any_of(tracks.begin(), tracks.end(), std::mem_fn(&Track::aligned)))
        shrinkToViews(model, tracks);
    Model aligned = learnTracks(tracks, pitch, settings, learn);

    // Corners spread over creases, and may outvote the surface that was matched. Only a rigid
    // motion is the better for that: all surfaces share it.
    if (settings.method != METHOD_RIGID && !corners.empty() && !keepsMost(aligned, tracks, matches))
    {
        tracks.resize(matches);
        aligned = learnTracks(tracks, pitch, settings, learn);
    }
    const bool lost = aligned.kept.size() == 0 || (aligned.geometry.kind == GEOMETRY_NONE &&
                                                   model.geometry.kind != GEOMETRY_NONE);
    aligned.aligned = aligned.kept.size() > 0;
    return lost && suits(model, settings) ? leaveUnmoved(model, settings, learn) : aligned;
}

Rect2f inPixels(const Box& box, const Frame& frame)
{
    return Rect2d(frame.toCaller(box.left, box.top), frame.toCaller(box.right, box.bottom));
}

//! The blocks that confirm a piece's view, as aligned tracks.
std::vector<Track> findBlocks(const Pyramid& image1, const Pyramid& image2, const Model& model,
                              int piece)
{
    const Proposal plane = planeOf(model, piece);
    std::vector<Track> probe(1);
    probe[0].piece = piece;
    const Bend bend = [&](const Point2f& source) {
        probe[0].source = source;
        probe[0].target = project(plane.homography, source);
        return Point2f(-offsetsFromViews(model, probe)[0]);
    };
    const Rect2f region = inPixels(reachOf(model.pieces[piece].forward).box, model.frame1);
    const BlockMatches found =
        refineOnBlocks(image1, image2, plane, region & image1.bounds(), bend);
    std::vector<Track> blocks(found.sources.size(), probe[0]);
    for (size_t i = 0; i < blocks.size(); ++i)
    {
        blocks[i].source = found.sources[i];
        blocks[i].target = found.targets[i];
        blocks[i].shape = jacobian(found.refined.homography, found.sources[i]);
        blocks[i].outcome = Outcome::ALIGNED;
    }
    // Blocks that are two apart share the view's error, but no pixels.
    const std::vector<Vec2f> offsets = offsetsFromViews(model, blocks);
    std::vector<float> steps;
    for (size_t i = 0; i < blocks.size(); ++i)
        steps.push_back(static_cast<float>(norm(offsets[i] - offsets[(i + 2) % blocks.size()])));
    const float variance = blocks.empty() ? 0 : noise2At(square(median(steps)), 0.5f) / 2;
    for (Track& block : blocks)
    {
        block.deviation = std::sqrt(variance) / std::max(1.f, block.scale());
        block.covariance = Matx22f::eye() * variance;
    }
    return blocks;
}

//! Brightness may not carry over between sensors, but the channels do. Each match moves with the
//! block around it, and the blocks are the corners.
Model alignOnChannels(const Pyramid& image1, const Pyramid& image2, const Model& model,
                      const Settings& settings, Learner learn)
{
    std::vector<Track> corners;
    TrackGrid grid(image1.size(), HALF_PATCH);
    for (const int piece : strongestFirst(model.pieces))
        for (const Track& block : findBlocks(image1, image2, model, piece))
        {
            corners.push_back(block);
            grid.offer(grid.cellOf(block.source), block);
        }
    if (corners.empty())
        return leaveUnmoved(model, settings, learn);
    const std::vector<Track> starts = tracksOf(model);
    std::vector<Track> tracks = starts;
    for (Track& match : tracks)
    {
        const Track& block = grid[grid.cellOf(match.source)];
        if (block.aligned() && block.piece == match.piece)
            match = block.movedTo(match.source);
    }
    const float pitch = std::max(1.f, NOISE_DEVIATIONS * corners[0].deviation);
    return learnAligned(model, starts, std::move(tracks), corners, pitch, settings, learn);
}

} // namespace

Matx33f inPixels(const Model& model, const Matx33f& homography)
{
    return toCaller(model.frame2) * Matx33d(homography) * toWorking(model.frame1);
}

Proposal planeOf(const Model& model, int piece)
{
    const View& view = model.pieces[piece].forward;
    return {inPixels(model, view.homography),
            centreOf(inPixels(boundsOf(view.anchors.span()), model.frame1)),
            static_cast<float>(model.kept.size())};
}

Model alignModel(InputArray image1, InputArray image2, const Model& model, const Settings& settings,
                 Learner learn, InputArray mask1, InputArray mask2)
{
    const Mat pixels1 = readImage(image1, "image1"), pixels2 = readImage(image2, "image2");
    const Mat used1 = readMask(mask1, pixels1, "mask1"), used2 = readMask(mask2, pixels2, "mask2");
    if (model.kept.size() == 0)
        return leaveUnmoved(model, settings, learn);
    const Pyramid pyramid1(pixels1, used1), pyramid2(pixels2, used2);
    if (pyramid1.levels() == 0 || pyramid2.levels() == 0)
        return leaveUnmoved(model, settings, learn);
    Model aligned = alignPyramids(pyramid1, pyramid2, model, settings, learn);
    return aligned.aligned ? aligned : alignOnChannels(pyramid1, pyramid2, model, settings, learn);
}

Model alignPyramids(const Pyramid& pyramid1, const Pyramid& pyramid2, const Model& model,
                    const Settings& settings, Learner learn)
{
    const std::vector<Track> starts = tracksOf(model);
    std::vector<Track> tracks = starts;
    const Tracking found =
        trackMatches(pyramid1, pyramid2, std::min(model.frame1.unit, model.frame2.unit), tracks);
    return found.confirmed ? learnAligned(model, starts, std::move(tracks), found.corners,
                                          found.pitch, settings, learn)
                           : leaveUnmoved(model, settings, learn);
}

} // namespace svmcv
} // namespace cv
