// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#ifndef OPENCV_SVMCV_BENCH_PHOTO_TABLES_HPP
#define OPENCV_SVMCV_BENCH_PHOTO_TABLES_HPP

#include "photo_methods.hpp"

#include <map>

// Runs methods on pairs of photographs, and sums them up in tables.

namespace svmcv_test {

using Figures = std::map<std::string, double>;

//! One method on one case. Its figures include "ms" and "kept".
struct Measurement
{
    ImagePair pair;
    std::string detector, method;
    PointMatches kept;
    Figures figures;
};

//! The measurements behind one row, and those of all methods on the same cases.
struct Selection
{
    std::vector<const Measurement*> own, all;

    Selection ofMethod(const std::string& method) const;
    Selection setAside() const;

    std::vector<double> values(const std::string& figure) const;
    double sum(const std::string& figure) const;
    double mean(const std::string& figure) const; //!< NaN without measurements.
};

struct Column
{
    std::string title;
    int decimals;                                 //!< Or -1 for three significant digits.
    std::function<double(const Selection&)> cell; //!< NaN leaves the cell empty.
};

Column meanColumn(const std::string& figure, int decimals);
Column sumColumn(const std::string& figure);

//! The area under the curve of the figure "error", on all scenes and on those set aside.
std::vector<Column> aucColumns(double limit);

//! The mean time as a share of that of the fastest of those methods that ran.
Column timeShareColumn(const std::string& title, const Names& methods);

//! What a section measures. The options may narrow the pairs, detectors and methods.
struct Contest
{
    std::string name, title;
    std::vector<ImagePair> pairs;
    Names detectors, methods;
    bool poolsDetectors = false;                 //!< Adds rows for all detectors together.
    std::function<bool(const PhotoCase&)> takes; //!< Optional.
    std::function<Figures(const PhotoCase&, const Answer&)> score;
    std::vector<Column> columns;

    //! For the worst pairs: a figure that grows as a result gets worse, and its cap, beyond which
    //! all results are equally useless. Without one there is no such list.
    std::string loss;
    double lossCap = HUGE_VAL;
    std::function<Mat(const Measurement&)> draw;
};

//! Runs it, and reports its table and, if the options ask, the scenes and the worst pairs.
void holdContest(const Bench& bench, Contest contest);

//! The two images with the kept matches: green if their error is small, yellow, or red if large.
Mat drawKeptMatches(const Measurement& measurement, const std::vector<double>& errors);

//! Writes it to the options' folder, if there is one. Returns its path, or "".
std::string writePicture(const Bench& bench, const std::string& name, const Mat& picture);

//! A match is right within the first of these distances from the truth, and wrong beyond the other.
const double RIGHT_PIXELS = 2, WRONG_PIXELS = 10;

} // namespace svmcv_test

#endif
