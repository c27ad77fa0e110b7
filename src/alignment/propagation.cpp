// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Match propagation with affine maps (Kannala and Brandt, "Quasi-Dense Wide Baseline Matching Using
// Match Propagation"), but in waves over a grid, so that the tracks of a wave run in parallel.

#include "../precomp.hpp"

#include "propagation.hpp"

#include "track_grid.hpp"

namespace cv {
namespace svmcv {
namespace {

//! The grid has about this many cells, which bounds the time. They are no smaller than half a
//! patch, in samples: closer patches would tell the same again.
const double CELLS = 4000;
const double MIN_CELL = 8;

//! No descriptor vouches for a corner, so it needs a higher correlation than a match.
const float CORNER_CORRELATION = 0.85f;

//! A corner may be this many times less precise than the median match, within these bounds in
//! samples. A vaguer track lies on an edge: it leads on to further cells, but is no corner.
const float CORNER_SLACK = 2.5f;
const float PRECISE = 0.2f;
const float VAGUE_CORNER = 0.8f;

//! A neighbour bears a match out if its map comes this close, in samples. Beyond FOREIGN it lies on
//! another surface, and says nothing of the match's place.
const float CONFIRMED = 1.5f;
const float FOREIGN = 32;

//! A match is moved no further than this, in samples. If its patch lies further off, it was wrong.
const float MAX_CORRECTION = 8;

//! A shape that differs by a smaller share would end at the same place.
const float OTHER_SHAPE = 0.15f;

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
            if (trials[k].aligned() && trials[k].correlation >= CORNER_CORRELATION)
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
    grid.forAround(grid.cellOf(match.source), match.aligned() ? 1 : 2, [&](int cell) {
        if (!grid[cell].aligned())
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
    if (gap > CONFIRMED && gap < FOREIGN)
        return true;
    start.target = match.target;
    return !(norm(start.shape - match.shape) < OTHER_SHAPE * norm(start.shape));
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
        if (tracker.gapBetween(retries[k], match) <= MAX_CORRECTION)
            match = retries[k];
        else
            match.outcome = Outcome::DISAGREES;
    }
}

} // namespace

std::vector<Track> propagate(const Tracker& tracker, std::vector<Track>& matches)
{
    const float zoom = medianOfAligned(matches, [](const Track& track) { return track.zoom(); });
    const float usual =
        medianOfAligned(matches, [](const Track& track) { return track.deviation; });
    const float limit =
        clamped(CORNER_SLACK * usual, PRECISE * tracker.pitch(), VAGUE_CORNER * tracker.pitch());
    const Size size = tracker.size1();
    TrackGrid grid(size, std::max(std::sqrt(size.area() / CELLS), MIN_CELL / std::min(zoom, 1.f)));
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
