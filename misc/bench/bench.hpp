// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#ifndef OPENCV_SVMCV_BENCH_BENCH_HPP
#define OPENCV_SVMCV_BENCH_BENCH_HPP

#include "contestants.hpp"
#include "table.hpp"

// The benchmark is a set of named sections. To add one, write a file section_NAME.cpp with
//     const bool registered = addSection("NAME", "What it measures", run);
// where run(Bench&) gives its tables to Bench::report(). A section for a folder of photographs
// calls addPhotoSection() instead, and photo_tables.hpp does most of its work.

namespace svmcv_test {

enum Clock
{
    CPU_TIME, //!< Leaves out the time that other programs take. For one thread.
    WALL_TIME
};

//! How one contestant did on one scene.
struct Result
{
    Labels labels;
    double ms;
};

using Names = std::vector<std::string>;

//! The settings of the sections on photographs. An empty list leaves the choice to the section.
struct PhotoOptions
{
    std::string folder;
    Names methods, detectors;
    Names scenes; //!< "aside" stands for those set aside, and "tuning" for the others.
    bool byScene = false;
    std::string picturesFolder;

    bool includesScene(const std::string& scene) const;
    Names detectorsAmong(const Names& offered) const;
};

//! The settings of a run, and the scenes that its sections share.
class Bench
{
public:
    std::string corpusFolder; //!< Empty for scenes from the sample images.
    std::string csvFolder;    //!< Where tables are also written, if it is not empty.
    std::vector<Contestant> contestants;
    PhotoOptions photos;
    int repeats = 1;
    int worstCases = 0;

    //! The cases of the corpus but its jobs, or else photoScenes() and generated ones.
    const std::vector<Scene>& cases();

    //! The jobs of the corpus if it has any, or else those of photoJobs().
    const std::vector<Scene>& photoJobCases();

    //! The best time of each call, in ms. The calls take turns, so that noise hits all alike.
    std::vector<double> bestTimes(const std::vector<std::function<void()>>& calls,
                                  Clock clock = CPU_TIME) const;

    //! Runs and times each of the entrants on a scene.
    std::vector<Result> race(const std::vector<Contestant>& entrants, const Scene& scene) const;

    void report(const Table& table) const;

private:
    std::vector<Scene> corpus(bool jobs) const;

    std::vector<Scene> loadedCases, loadedJobs;
};

//! Returns true, so that it can initialise a constant.
bool addSection(const std::string& name, const std::string& summary, void (*run)(Bench&));
bool addPhotoSection(const std::string& name, const std::string& summary, void (*run)(Bench&));

//! Figures on generated scenes are means over so many seeds.
const int SEEDS = 40;

} // namespace svmcv_test

#endif
