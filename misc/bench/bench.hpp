// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#ifndef OPENCV_SVMCV_BENCH_BENCH_HPP
#define OPENCV_SVMCV_BENCH_BENCH_HPP

#include "samples.hpp"
#include "table.hpp"

#include "../../test/support/filtering.hpp"
#include "../../test/support/rigid_builder.hpp"

// The benchmark is a set of named sections. To add one, write a file section_NAME.cpp with
//     const bool registered = addSection("NAME", "What it measures", {measure});
// where measure(const Bench&) runs methods by Bench::run(), adds each sample to a Table, and gives
// that to Bench::report(). On pairs of photographs, a Comparison does all but the scoring.

namespace svmcv_test {

//! What a method gave. Whatever it does not give is empty.
struct Result
{
    Result(const Ptr<svmcv::CorrespondenceViews>& found = {}) : views(found) {}

    Ptr<svmcv::CorrespondenceViews> views;
    Mat H, F, E;
    std::vector<uchar> mask;     //!< A peer's inliers.
    std::vector<DMatch> matches; //!< Of match(), or of a descriptor search.

    // These are added after the call, and so are not timed.
    std::string method;
    Labels labels;
    Scene inliers;
    double ms = 0;
};

//! One method on one case, which must outlive it.
using Call = std::function<Result()>;

//! Does all that is not to be timed. Throws on an unknown name.
//! @param threshold In pixels, or 0 for the method's usual one.
Call prepareMethod(const std::string& name, const Case& input, double threshold = 0);

//! Runs a method once, without timing it.
Result runMethod(const std::string& name, const Case& input, double threshold = 0);

//! Those that are compared on a corpus: svmcv's, and the peers that this OpenCV has.
Names corpusMethods();

//! The names, for the help.
std::string describeMethods();

//! Points in normalised camera coordinates.
inline std::vector<Point2d> normalised(const std::vector<Point2f>& points, const Matx33d& K)
{
    std::vector<Point2d> result(points.size());
    std::transform(points.begin(), points.end(), result.begin(), warpOf(K.inv()));
    return result;
}

//! Another library's search for each descriptor's two nearest, in one direction, on one thread.
struct SearchPeer
{
    std::string name;
    bool exact;
    //! CV_32F is compared by L2 and CV_8U by Hamming distance; the train set has two rows or more.
    //! Returns each query's nearest neighbour, with Lowe's ratio as its distance.
    std::vector<DMatch> (*search)(const Mat& queries, const Mat& train);
};

//! openblas and faiss where the build found them, then bfmatcher and flann.
std::vector<SearchPeer> searchPeers();

//! The widest that svmcv uses on this processor.
std::string instructionSet();

//! Names svmcv's instruction set and OpenBLAS's kernel, which should be its equal.
std::string describeSearchKernels();

//! Figures on generated scenes are means over so many seeds.
const int SEEDS = 40;

//! The options of a run, and what its sections share.
struct Bench
{
    std::string folder;                    //!< The photographs or the corpus, if any.
    std::string csvFolder, picturesFolder; //!< Where tables and pictures are written, if anywhere.
    Names methods, detectors, scenes;      //!< An empty list leaves the choice to the section.
    bool byScene = false;
    int repeats = 1, orders = 1, worstCases = 0;

    //! Whether the options leave in a detector and a scene of the photographs.
    bool includes(const std::string& detector, const std::string& scene) const;

    //! Those of the corpus, or else of sampleScenes() and generated ones, by family.
    const Scenes& cases() const;

    //! The best time of each call, in ms. The calls take turns, so that noise hits all alike.
    //! @param threads 0 gives this thread's CPU time, which leaves out what other programs take.
    //! Any other number gives the time on so many threads, by the wall clock.
    std::vector<double> bestTimes(const std::vector<std::function<void()>>& calls,
                                  int threads = 0) const;

    //! Runs and times methods on a case, with a threshold for each if their usual ones will not do.
    std::vector<Result> run(const Names& names, const Case& input,
                            std::vector<double> thresholds = {}) const;

    void report(const Table& table) const;

    //! Returns the path of the file.
    std::string writePicture(const std::string& name, const Mat& picture) const;
};

enum SectionInput
{
    MATCHES,    //!< A corpus, or without a folder the sample images and generated scenes.
    PHOTOGRAPHS //!< A folder of photographs.
};

//! Its parts run in turn. Returns true, so that it can initialise a constant.
bool addSection(const std::string& name, const std::string& summary,
                const std::vector<void (*)(const Bench&)>& parts, SectionInput input = MATCHES);

//! A match is right within the first of these distances from the truth, and wrong beyond the other.
const double RIGHT_PIXELS = 2, WRONG_PIXELS = 10;

//! A model that is given and is off by over so many times the limit of its AUC is a blunder.
const double BLUNDER = 2;

//! The distance of each match from the truth, in pixels: the transfer error of a homography, the
//! Sampson error with cameras, and else infinite.
inline std::vector<double> trueErrors(const Scene& truth, const Scene& matches)
{
    std::vector<double> errors(matches.count(), HUGE_VAL);
    const Matx33d F = truth.R.empty() ? Matx33d() : trueFundamental(truth);
    for (int i = 0; i < matches.count(); ++i)
        if (!truth.H.empty())
            errors[i] = norm(project(truth.H, matches.points1[i]) - Point2d(matches.points2[i]));
        else if (!truth.R.empty())
            errors[i] = sampsonError(F, matches.points1[i], matches.points2[i]);
    return errors;
}

//! A model's samples of the AUC, the AUC on the scenes set aside, the blunders and the refusals.
inline Row scoreError(const Case& input, bool found, double error, double aucLimit)
{
    const Cell auc = percent(found ? std::max(0., 1 - error / aucLimit) : 0);
    return {auc, onlyIf(isSetAside(input.family), auc), total(found && error > BLUNDER * aucLimit),
            total(!found)};
}

//! Methods on pairs of photographs. The options may narrow the pairs, detectors and methods.
struct Comparison
{
    template <typename Value>
    using OfResult = std::function<Value(const Case&, const Result&)>;

    Comparison(const std::string& tableName, const std::string& heading, const Names& compared)
        : name(tableName), title(heading), methods(compared)
    {
    }

    //! Reports its table and, if the options ask, the scenes and the worst pairs.
    void run(const Bench& bench, const std::vector<Case>& pairs) const;

    std::string name, title;
    Names methods, detectors = {"sift", "orb", "aliked"};
    bool poolsDetectors = false; //!< Adds rows for all detectors together.
    int minFeatures = 0;         //!< Leaves out the pairs with fewer in an image.

    Row columns;         //!< The time follows them.
    OfResult<Row> score; //!< A sample for each column.

    //! A last column may give the time as a share of that of the fastest of some methods.
    std::string referenceColumn;
    Names references;

    //! For the list of worst pairs, if there is one: a figure that grows as a result gets worse.
    OfResult<double> loss;
    std::string lossName = "error";
    double lossCap = HUGE_VAL; //!< Beyond it, all results are equally useless.
    OfResult<Mat> draw;        //!< By default, the inliers.
};

} // namespace svmcv_test

#endif
