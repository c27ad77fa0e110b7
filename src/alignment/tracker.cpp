// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "tracker.hpp"

#include "../base/assumptions.hpp"
#include "../base/grid.hpp"
#include "../base/parallel.hpp"

namespace cv {
namespace svmcv {
namespace {

//! A first result stands if it is near its start and correlates this well. Else it may be a side
//! maximum, which a coarser patch steps over. A corner needs as much: no descriptor supports it.
const float CONVINCING = 0.85f;

//! Beyond this deviation, in samples, a larger patch may find the texture that a small one lacks.
const float VAGUE = 0.5f;

//! A block takes some 0.1 ms, and two are worth waking a thread for.
const Blocks TRACK_BLOCKS = {32, 2};

//! Of two results for one track.
const Track& better(const Track& fine, const Track& coarse)
{
    if (fine.aligned() && coarse.aligned())
        return fine.deviation < coarse.deviation ? fine : coarse;
    return fine.outcome >= coarse.outcome ? fine : coarse;
}

template <typename Align>
void alignEach(std::vector<Track>& tracks, const Align& align)
{
    const auto alignRun = [&](const Range& run) {
        for (int i = run.start; i < run.end; ++i)
            tracks[i] = align(tracks[i]);
    };
    forEachRun(static_cast<int>(tracks.size()), alignRun, TRACK_BLOCKS);
}

//! The grid has about this many cells, which bounds the time.
const float CELLS = 4000;

//! A corner may be this many times less precise than the median match, within these bounds in
//! samples. A vaguer track lies on an edge: it leads on to further cells, but is no corner.
const float CORNER_SLACK = 2.5f;
const float PRECISE = 0.2f;
const float VAGUE_CORNER = 0.8f;

//! Square cells over image 1. Each holds its most precise track, or one that is not aligned.
class TrackGrid : public Grid
{
public:
    TrackGrid(const Size2f& image, float step)
        : Grid(Point2f(), Size2f(step, step),
               Size(cvCeil(image.width / step), cvCeil(image.height / step))),
          tracks_(size())
    {
    }

    const Track& operator[](int cell) const { return tracks_[cell]; }

    void offer(int cell, const Track& aligned)
    {
        if (!tracks_[cell].aligned() || aligned.deviation < tracks_[cell].deviation)
            tracks_[cell] = aligned;
    }

private:
    std::vector<Track> tracks_;
};

//! The neighbour whose map should predict the centre of the cell best. There is one.
const Track& bestParent(const TrackGrid& grid, int cell)
{
    const Point2d centre = grid.centre(cell);
    int best = -1;
    double least = 0;
    grid.forAround(cell, 1, [&](int other) {
        if (!grid[other].aligned())
            return;
        const Point2d step = centre - grid[other].source;
        const double error2 = square(grid[other].deviation) * step.dot(step);
        if (best < 0 || error2 < least)
        {
            best = other;
            least = error2;
        }
    });
    return grid[best];
}

//! Tries each empty cell once, when a neighbour has been filled. Returns the new tracks.
std::vector<Track> fillGrid(const Tracker& tracker, TrackGrid& grid)
{
    std::vector<int> filled, wave;
    for (int cell = 0; cell < grid.size(); ++cell)
        if (grid[cell].aligned())
            filled.push_back(cell);
    std::vector<uchar> tried(grid.size());
    std::vector<Track> found, trials;
    while (!filled.empty())
    {
        wave.clear();
        trials.clear();
        for (const int from : filled)
            grid.forAround(from, 1, [&](int cell) {
                if (tried[cell] || grid[cell].aligned())
                    return;
                tried[cell] = 1;
                wave.push_back(cell);
                trials.push_back(bestParent(grid, cell).movedTo(grid.centre(cell)));
            });
        tracker.alignCorners(trials);
        filled.clear();
        for (size_t k = 0; k < wave.size(); ++k)
            if (trials[k].aligned() && trials[k].correlation >= CONVINCING)
            {
                found.push_back(trials[k].movedTo(trials[k].source + Point2d(trials[k].focus)));
                grid.offer(wave[k], found.back());
                filled.push_back(wave[k]);
            }
    }
    return found;
}

//! Sets `start` from the neighbour whose map comes closest to the match, if that is worth a try.
bool findOtherStart(const Tracker& tracker, const TrackGrid& grid, const Track& match, Track& start)
{
    double least = HUGE_VAL;
    const int own = grid.cellOf(match.source);
    grid.forAround(own, match.aligned() ? 1 : 2, [&](int cell) {
        if (cell == own || !grid[cell].aligned())
            return;
        const Track moved = grid[cell].movedTo(match.source);
        const Point2d miss = moved.target - match.target;
        if (miss.dot(miss) < least)
        {
            least = miss.dot(miss);
            start = moved;
        }
    });
    if (least == HUGE_VAL)
        return false;
    const float gap = tracker.gapBetween(start, match);
    // A neighbour that misses by two patches lies on another surface, and can only lend its shape.
    if (gap > NEAR && gap < 2 * PATCH_SIDE)
        return true;
    start.target = match.target;
    return !(norm(start.shape - match.shape) < BENDING * norm(start.shape));
}

void retryMatches(const Tracker& tracker, const TrackGrid& grid, std::vector<Track>& matches)
{
    std::vector<Track> retries;
    std::vector<Track*> retried;
    Track start;
    for (Track& match : matches)
        if (findOtherStart(tracker, grid, match, start))
        {
            retries.push_back(start);
            retried.push_back(&match);
        }
    tracker.alignMatches(retries);
    for (size_t k = 0; k < retries.size(); ++k)
    {
        Track& match = *retried[k];
        if (!retries[k].aligned() ||
            (match.aligned() && retries[k].correlation <= match.correlation))
            continue;
        if (tracker.gapBetween(retries[k], match) <= HALF_PATCH)
            match = retries[k];
        else
            match.outcome = Outcome::DISAGREES;
    }
}

} // namespace

Tracker::Tracker(const Pyramid& image1, const Pyramid& image2, double unit)
    : kernel_(*kernels().patches), image1_(image1), image2_(image2)
{
    while (square(unit / pitch()) > 2 && octave_ + 1 < std::min(image1.levels(), image2.levels()))
        ++octave_;
}

Track Tracker::alignAt(const Track& start, int octave) const
{
    return alignPatch(kernel_, image1_, image2_, start, octave);
}

float Tracker::gapBetween(const Track& a, const Track& b) const
{
    return static_cast<float>(norm(a.target - b.target)) / (pitch() * std::max(1.f, a.scale()));
}

//! Goes down to the pixels of a large image, as long as that gains.
Track Tracker::sharpen(Track track) const
{
    for (int octave = octave_ - 1; octave >= 0 && track.aligned(); --octave)
    {
        const Track fine = alignAt(track, octave);
        if (!fine.aligned() || fine.deviation > std::min(track.deviation, std::ldexp(NEAR, octave)))
            break;
        track = fine;
    }
    return track;
}

Track Tracker::alignMatch(const Track& start) const
{
    Track fine = alignAt(start, octave_);
    if (fine.aligned() && fine.correlation > CONVINCING && fine.deviation < VAGUE * pitch() &&
        gapBetween(start, fine) < NEAR)
        return sharpen(fine);
    const Track coarse = alignAt(start, octave_ + 1);
    if (coarse.aligned() && !(fine.aligned() && gapBetween(coarse, fine) < NEAR / 2))
        fine = alignAt(coarse, octave_);
    return sharpen(better(fine, coarse));
}

Track Tracker::alignCorner(const Track& start) const
{
    const Track fine = alignAt(start, octave_);
    if ((fine.aligned() && fine.deviation < VAGUE * pitch()) || fine.outcome == Outcome::DISAGREES)
        return sharpen(fine);
    return sharpen(better(fine, alignAt(start, octave_ + 1)));
}

void Tracker::alignMatches(std::vector<Track>& tracks) const
{
    alignEach(tracks, [this](const Track& start) { return alignMatch(start); });
}

void Tracker::alignCorners(std::vector<Track>& tracks) const
{
    alignEach(tracks, [this](const Track& start) { return alignCorner(start); });
}

// Match propagation with affine maps (Kannala and Brandt, "Quasi-Dense Wide Baseline Matching Using
// Match Propagation"), but in waves over a grid, so that the tracks of a wave run in parallel.
std::vector<Track> propagate(const Tracker& tracker, std::vector<Track>& matches)
{
    const float scale = medianOfAligned(matches, [](const Track& track) { return track.scale(); });
    const float usual =
        medianOfAligned(matches, [](const Track& track) { return track.deviation; });
    const float limit =
        clamped(CORNER_SLACK * usual, PRECISE * tracker.pitch(), VAGUE_CORNER * tracker.pitch());
    const Size2f size = tracker.size1();
    TrackGrid grid(size,
                   std::max(std::sqrt(size.area() / CELLS), HALF_PATCH / std::min(scale, 1.f)));
    // A vague match may have slid along its edge, and would lead its neighbours astray.
    for (const Track& match : matches)
        if (match.aligned() && match.deviation <= std::max(limit, usual))
            grid.offer(grid.cellOf(match.source), match);

    std::vector<Track> corners = fillGrid(tracker, grid);
    retryMatches(tracker, grid, matches);
    corners.erase(std::remove_if(corners.begin(), corners.end(),
                                 [&](const Track& corner) { return corner.deviation > limit; }),
                  corners.end());
    return corners;
}

} // namespace svmcv
} // namespace cv
