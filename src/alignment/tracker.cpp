// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "tracker.hpp"

#include "patch_alignment.hpp"

namespace cv {
namespace svmcv {
namespace {

//! A first result stands if it lies this near its start, in samples, and correlates this well. Else
//! it may be a side maximum, which a coarser patch steps over.
const float NEAR = 1.5f;
const float CONVINCING = 0.9f;

//! Beyond this deviation, in samples, a larger patch may find the texture that a small one lacks.
const float VAGUE = 0.5f;

//! A larger patch may lie across two surfaces, so it must be this many times more precise.
const float COARSE_HANDICAP = 1.5f;

//! They take some 0.2 ms, which is worth waking a thread for.
const int TRACKS_PER_TASK = 64;

//! Of two results for one track.
const Track& better(const Track& fine, const Track& coarse)
{
    if (fine.aligned() && coarse.aligned())
        return fine.deviation < COARSE_HANDICAP * coarse.deviation ? fine : coarse;
    return fine.outcome >= coarse.outcome ? fine : coarse;
}

template <typename Align>
void alignEach(std::vector<Track>& tracks, const Align& align)
{
    const int count = static_cast<int>(tracks.size());
    const auto alignRun = [&](const Range& run) {
        for (int i = run.start; i < run.end; ++i)
            tracks[i] = align(tracks[i]);
    };
    parallel_for_(Range(0, count), alignRun, divUp(count, TRACKS_PER_TASK));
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
    return static_cast<float>(norm(a.target - b.target)) / (pitch() * std::max(1.f, a.zoom()));
}

//! Goes down to the pixels of a large image, as long as that gains.
Track Tracker::sharpen(Track track) const
{
    for (int octave = octave_ - 1; octave >= 0 && track.aligned(); --octave)
    {
        const Track fine = alignAt(track, octave);
        if (!fine.aligned() || fine.deviation > track.deviation)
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

} // namespace svmcv
} // namespace cv
