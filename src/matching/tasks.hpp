// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#ifndef OPENCV_SVMCV_TASKS_HPP
#define OPENCV_SVMCV_TASKS_HPP

#include "../precomp.hpp"

#include <functional>

namespace cv {
namespace svmcv {

//! A task has this many features: whole tiles of every kernel, and enough to outweigh its start.
const int TASK_SIZE = 256;

//! With fewer features than this, waking a thread costs more than it saves.
const int MIN_PARALLEL_FEATURES = 4 * TASK_SIZE;

//! Calls `work` on each run of TASK_SIZE indices below `size`: on several threads if there are
//! many.
inline void forEachTask(int size, const std::function<void(const Range&)>& work)
{
    const Range all(0, divUp(size, TASK_SIZE));
    const auto runTasks = [&](const Range& tasks) {
        for (int task = tasks.start; task < tasks.end; ++task)
            work(Range(task * TASK_SIZE, std::min((task + 1) * TASK_SIZE, size)));
    };
    if (size < MIN_PARALLEL_FEATURES)
        runTasks(all);
    else
        parallel_for_(all, runTasks);
}

} // namespace svmcv
} // namespace cv

#endif
