// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "blind_search.hpp"

#include "codes.hpp"
#include "tasks.hpp"

namespace cv {
namespace svmcv {
namespace {

//! A scan lists one target of a block at most, so it needs this many.
const int MIN_SCAN_TARGETS = SHORTLIST * TARGET_BLOCK;

void insert(Shortlist& shortlist, Neighbour neighbour)
{
    for (Neighbour& held : shortlist)
        held.exchange(neighbour);
}

//! Offers each query its `each` candidates at their exact costs.
void recheck(const FeaturePair& features, int image, const int* queries, int count,
             const int* candidates, int each, std::vector<Shortlist>& shortlists)
{
    Array<const uchar*> own(count * each), others(own.size());
    Array<float> costs(own.size());
    for (int k = 0, n = 0; k < count; ++k)
        for (int rank = 0; rank < each; ++rank, ++n)
        {
            own[n] = features.descriptor(image, queries[k]);
            others[n] = features.descriptor(1 - image, candidates[n]);
        }
    features.measureCosts(own.data(), others.data(), count * each, costs.data());
    for (int k = 0, n = 0; k < count; ++k)
        for (int rank = 0; rank < each; ++rank, ++n)
            insert(shortlists[queries[k]], Neighbour(candidates[n], costs[n]));
}

void scan(const FeaturePair& features, const Encoder& encoder, int image,
          const std::vector<int>& queries, const int* targets, int targetCount,
          std::vector<Shortlist>& shortlists)
{
    const ScanKernels& kernel = encoder.scanKernels();
    const int width = encoder.width();
    const size_t each = kernel.packedSize(width);
    Array<int> packed(alignSize(targetCount, TARGET_BLOCK) * each);
    forEachTask(targetCount, [&](const Range& task) {
        uchar codes[TASK_SIZE * MAX_VECTOR_CODE];
        float lengths2[TASK_SIZE];
        encoder.encode(1 - image, targets + task.start, task.size(), codes, lengths2);
        kernel.pack(codes, lengths2, task.size(), width, &packed[task.start * each]);
    });
    forEachTask(static_cast<int>(queries.size()), [&](const Range& task) {
        uchar codes[TASK_SIZE * MAX_VECTOR_CODE];
        float lengths2[TASK_SIZE];
        int candidates[TASK_SIZE * SHORTLIST];
        encoder.encode(image, &queries[task.start], task.size(), codes, lengths2);
        kernel.scan(codes, task.size(), packed.data(), targetCount, width, candidates);
        for (int n = 0; n < task.size() * SHORTLIST; ++n)
            candidates[n] = targets[candidates[n]];
        recheck(features, image, &queries[task.start], task.size(), candidates, SHORTLIST,
                shortlists);
    });
}

} // namespace

void searchBlindly(const FeaturePair& features, int image, const std::vector<int>& queries,
                   std::vector<Shortlist>& shortlists)
{
    shortlists.resize(features[image].size());
    const std::vector<int>& targets = features[1 - image].usable;
    const int total = static_cast<int>(targets.size());
    if (total < MIN_SCAN_TARGETS)
    {
        forEachTask(static_cast<int>(queries.size()), [&](const Range& task) {
            for (int k = task.start; k < task.end; ++k)
                recheck(features, image, &queries[k], 1, targets.data(), total, shortlists);
        });
        return;
    }
    const Encoder encoder(features);
    for (int left = divUp(total, MAX_SCAN_TARGETS), first = 0; left > 0; --left)
    {
        const int count = (total - first) / left;
        scan(features, encoder, image, queries, &targets[first], count, shortlists);
        first += count;
    }
}

} // namespace svmcv
} // namespace cv
