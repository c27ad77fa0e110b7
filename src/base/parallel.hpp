// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#ifndef OPENCV_SVMCV_PARALLEL_HPP
#define OPENCV_SVMCV_PARALLEL_HPP

#include "../precomp.hpp"

#include <functional>

namespace cv {
namespace svmcv {

//! How work is shared among threads.
struct Blocks
{
    int size;  //!< the indices in a block
    int least; //!< with fewer whole blocks, waking a thread costs more than it saves
};

//! Long lists of matches are worked through in blocks that stay in the processor's cache.
const Blocks MATCH_BLOCKS = {4096, 8};

//! Calls `work` on runs of whole blocks of the indices below `size`: on several threads if there
//! are many.
inline void forEachRun(int size, const std::function<void(const Range&)>& work,
                       const Blocks& blocks = MATCH_BLOCKS)
{
    if (size < blocks.least * blocks.size)
        return work(Range(0, size));
    const auto runBlocks = [&](const Range& run) {
        work(Range(run.start * blocks.size, std::min(run.end * blocks.size, size)));
    };
    parallel_for_(Range(0, divUp(size, blocks.size)), runBlocks, 8.0 * getNumThreads());
}

//! Calls `work` on each block, with its number.
template <typename Work>
void forEachBlock(int size, const Work& work, const Blocks& blocks = MATCH_BLOCKS)
{
    const auto runBlocks = [&](const Range& run) {
        for (int start = run.start; start < run.end; start += blocks.size)
            work(Range(start, std::min(start + blocks.size, run.end)), start / blocks.size);
    };
    forEachRun(size, runBlocks, blocks);
}

//! Lists the indices below `size` for which the predicate holds. It takes no branch on the answers.
template <typename List = std::vector<int>, typename Predicate>
List listWhere(int size, const Predicate& holds)
{
    std::vector<int> start(divUp(size, MATCH_BLOCKS.size) + 1);
    forEachBlock(size, [&](const Range& block, int number) {
        int count = 0;
        for (int i = block.start; i < block.end; ++i)
            count += holds(i);
        start[number + 1] = count;
    });
    std::partial_sum(start.begin(), start.end(), start.begin());
    List indices(start.back());
    forEachBlock(size, [&](const Range& block, int number) {
        for (int i = block.start, k = start[number], end = start[number + 1]; k < end; ++i)
        {
            indices[k] = i;
            k += holds(i);
        }
    });
    return indices;
}

} // namespace svmcv
} // namespace cv

#endif
