// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "match_prior.hpp"

namespace cv {
namespace svmcv {
namespace {

//! Usually, a match's odds fall in proportion to its rank, and by this factor if its target has a
//! closer match.
const float USUAL_BEATEN_RATIO = 2.5f;

//! Beyond this many typical sizes, a size is more likely unsound than true.
const float MAX_SIZE = 10;

//! log2 to within 0.09: the exponent and the mantissa, read as one number.
float roughLog2(float value)
{
    int32_t bits;
    std::memcpy(&bits, &value, sizeof bits);
    return static_cast<float>(bits) / (1 << 23) - 127;
}

//! The median of an even sample of at least one value.
float typicalOf(const float* values, int count, int sampleSize)
{
    std::vector<float> sample;
    for (const int i : evenSample(count, sampleSize))
        sample.push_back(values[i]);
    return median(std::move(sample));
}

//! A match of grade g has a descriptor distance among the least 2^-g of all. GRADES is added if its
//! target has a closer match. Empty unless the distances vary.
std::vector<uchar> gradeMatches(const Matches& matches)
{
    const int size = matches.pairs.size();
    if (!matches.list || size == 0)
        return {};
    const auto targetOf = [&](int i) { return matches.list[matches.row[i]].trainIdx; };
    std::vector<float> distances(size), leastOfTarget(matches.keypoints2.size(), FLT_MAX);
    float least = FLT_MAX;
    for (int i = 0; i < size; ++i)
    {
        distances[i] = clamped(matches.list[matches.row[i]].distance, -FLT_MAX, FLT_MAX);
        leastOfTarget[targetOf(i)] = std::min(leastOfTarget[targetOf(i)], distances[i]);
        least = std::min(least, distances[i]);
    }

    // Only the closer half is told apart, by a histogram in place of a sort.
    const float span = typicalOf(distances.data(), size, 2 * SMALL_SAMPLE) - least;
    if (!(span > 0))
        return {};
    const float perDistance = UCHAR_MAX / span;
    std::vector<uchar> grades(size);
    int counts[UCHAR_MAX + 1] = {}, gradeOfLevel[UCHAR_MAX + 1];
    for (int i = 0; i < size; ++i)
        ++counts[grades[i] = static_cast<uchar>(
                     clamped((distances[i] - least) * perDistance, 0, UCHAR_MAX))];
    for (int level = 0, before = 0; level <= UCHAR_MAX; before += counts[level++])
    {
        const float rank = static_cast<float>(before) + static_cast<float>(counts[level] + 1) / 2;
        gradeOfLevel[level] =
            static_cast<int>(clamped(roughLog2(static_cast<float>(size) / rank), 0, GRADES - 1));
    }
    for (int i = 0; i < size; ++i)
        grades[i] = static_cast<uchar>(gradeOfLevel[grades[i]] +
                                       (distances[i] > leastOfTarget[targetOf(i)] ? GRADES : 0));
    return grades;
}

} // namespace

void estimatePrecisions(const Matches& matches, const std::vector<int>& list, float* precision)
{
    const int count = static_cast<int>(list.size());
    std::fill_n(precision, count, 1.f);
    if ((!matches.list && matches.deviation.empty()) || count == 0)
        return;
    const auto varianceOf = [&](int i) {
        if (!matches.list)
            return square(matches.deviation[i]);
        const DMatch& match = matches.list[matches.row[i]];
        return clamped(matches.keypoints1[match.queryIdx].size, 1e-9f, 1e9f) *
               clamped(matches.keypoints2[match.trainIdx].size, 1e-9f, 1e9f);
    };
    std::transform(list.begin(), list.end(), precision, varianceOf);
    // A keypoint of the typical size has twice the variance of the smallest.
    const float perTypical = 1 / typicalOf(precision, count, SMALL_SAMPLE);
    for (int k = 0; k < count; ++k)
        precision[k] = 2 / (1 + std::min(precision[k] * perTypical, square(MAX_SIZE)));
}

AppearancePrior::AppearancePrior(const Matches& matches, const Verdict& sheets,
                                 const std::vector<int>& members, const std::vector<int>& others)
    : matches_(matches), sheets_(sheets), grades_(gradeMatches(matches))
{
    if (!matches.list)
        return;
    float right[CUES][BINS] = {}, wrong[CUES][BINS] = {};
    const auto count = [&](float(&counts)[CUES][BINS], int i, int like) {
        ++counts[ROTATION][members.empty() ? 0 : angleBin(i, sheets_.owner[like])];
        ++counts[GRADE][grades_.empty() ? 0 : grades_[i]];
    };
    for (const int i : members)
        count(right, i, i);
    for (size_t k = 0; k < others.size(); ++k)
        count(wrong, others[k], members.empty() ? 0 : members[k % members.size()]);

    // Each ratio is drawn towards the usual one, the more so the fewer matches its bin holds. On a
    // small share of the members the cues fail.
    const float kept = static_cast<float>(members.size()),
                rejected = static_cast<float>(others.size());
    for (int cue = 0; cue < CUES; ++cue)
    {
        // Sheets also keep near misses, whose descriptors are poor, so they understate the grades.
        const float pseudoCount = SMALL_SAMPLE + (cue == GRADE ? 1 : SMALL_SHARE) * kept;
        float usual[BINS], shares[BINS], mean = 0;
        for (int bin = 0; bin < BINS; ++bin)
        {
            const bool ranked = cue == GRADE && !grades_.empty();
            const int octave = bin % GRADES;
            usual[bin] =
                ranked ? static_cast<float>(1 << octave) / (bin < GRADES ? 1 : USUAL_BEATEN_RATIO)
                       : 1;
            shares[bin] = (right[cue][bin] + wrong[cue][bin] + 1 / usual[bin]) / (kept + rejected);
            mean += usual[bin] * shares[bin];
        }
        for (int bin = 0; bin < BINS; ++bin)
        {
            const float extra = pseudoCount * shares[bin];
            ratios_[cue][bin] = (right[cue][bin] + extra * usual[bin] / mean) /
                                (kept + pseudoCount) * (rejected + pseudoCount) /
                                (wrong[cue][bin] + extra);
            if (members.empty())
                ratios_[cue][bin] = usual[bin] / mean;
        }
    }
}

} // namespace svmcv
} // namespace cv
