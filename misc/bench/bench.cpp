// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "bench.hpp"

#include "corpus.hpp"
#include "photo_scores.hpp"
#include "photos.hpp"

#include "../../test/support/generated.hpp"

#include "opencv2/core/utils/filesystem.hpp"

#include <fstream>
#include <iostream>
#include <stdexcept>

namespace svmcv_test {
namespace {

double nowMs(Clock clock)
{
    return clock == CPU_TIME ? threadTimeMs()
                             : 1e3 * static_cast<double>(getTickCount()) / getTickFrequency();
}

std::vector<Scene> detected(std::vector<Scene> (*detect)())
{
    std::cerr << "Matching the sample images. --export saves such matches for later runs.\n";
    const int threads = getNumThreads();
    setNumThreads(getNumberOfCPUs());
    std::vector<Scene> scenes = detect();
    setNumThreads(threads);
    return scenes;
}

//! What stands in for a corpus: the sample images, and standard scenes from easy to hard.
std::vector<Scene> ownCases()
{
    std::vector<Scene> scenes = detected(photoScenes);
    for (int count : {400, 1000, 4000})
        for (int rightPercent : {90, 70, 50, 30, 10})
        {
            Scene scene = standardScene(count + rightPercent, count, rightPercent / 100.);
            scene.family = "generated";
            scene.name = format("%d-at-%d-percent.given", count, rightPercent);
            scene.keypoints1 = scene.keypoints2 = std::vector<KeyPoint>();
            scenes.push_back(scene);
        }
    return scenes;
}

} // namespace

bool PhotoOptions::includesScene(const std::string& scene) const
{
    const auto names = [&](const std::string& name) {
        return name == scene || name == (isSetAside(scene) ? "aside" : "tuning");
    };
    return scenes.empty() || std::any_of(scenes.begin(), scenes.end(), names);
}

Names PhotoOptions::detectorsAmong(const Names& offered) const
{
    Names chosen;
    for (const std::string& name : offered)
        if (detectors.empty() || std::count(detectors.begin(), detectors.end(), name) != 0)
            chosen.push_back(name);
    return chosen;
}

std::vector<Scene> Bench::corpus(bool jobs) const
{
    std::vector<Scene> scenes;
    if (!corpusFolder.empty())
        for (const Scene& scene : readCorpus(corpusFolder))
            if (isJob(scene) == jobs)
                scenes.push_back(scene);
    return scenes;
}

const std::vector<Scene>& Bench::cases()
{
    if (loadedCases.empty())
        loadedCases = withRatioCases(corpusFolder.empty() ? ownCases() : corpus(false));
    return loadedCases;
}

const std::vector<Scene>& Bench::photoJobCases()
{
    if (loadedJobs.empty())
        loadedJobs = corpus(true);
    if (loadedJobs.empty())
        loadedJobs = detected(photoJobs);
    return loadedJobs;
}

std::vector<double> Bench::bestTimes(const std::vector<std::function<void()>>& calls,
                                     Clock clock) const
{
    std::vector<double> best(calls.size(), HUGE_VAL);
    for (int round = 0; round < repeats; ++round)
        for (size_t i = 0; i < calls.size(); ++i)
        {
            const double start = nowMs(clock);
            calls[i]();
            best[i] = std::min(best[i], nowMs(clock) - start);
        }
    return best;
}

std::vector<Result> Bench::race(const std::vector<Contestant>& entrants, const Scene& scene) const
{
    std::vector<Trial> trials(entrants.size());
    std::vector<std::function<void()>> calls(entrants.size());
    for (size_t i = 0; i < entrants.size(); ++i)
    {
        trials[i] = entrants[i].prepare(scene);
        calls[i] = std::cref(trials[i].run);
    }
    const std::vector<double> times = bestTimes(calls);
    std::vector<Result> results(entrants.size());
    for (size_t i = 0; i < entrants.size(); ++i)
        results[i] = {trials[i].labels(), times[i]};
    return results;
}

void Bench::report(const Table& table) const
{
    table.printMarkdown(std::cout);
    if (csvFolder.empty())
        return;
    utils::fs::createDirectories(csvFolder);
    const std::string path = csvFolder + "/" + table.name + ".csv";
    std::ofstream file(path);
    table.printCsv(file);
    if (!file.flush())
        throw std::runtime_error("cannot write '" + path + "'");
}

} // namespace svmcv_test
