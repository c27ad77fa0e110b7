// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#ifndef OPENCV_SVMCV_BENCH_TABLE_HPP
#define OPENCV_SVMCV_BENCH_TABLE_HPP

#include <ostream>
#include <string>
#include <vector>

namespace svmcv_test {

using Cells = std::vector<std::string>;

//! Rows of text under a heading. The first row names the columns.
struct Table
{
    std::string name; //!< Of its CSV file.
    std::string title;
    std::vector<Cells> rows;

    void printMarkdown(std::ostream& out) const;
    void printCsv(std::ostream& out) const;
};

//! The parts of a text between its separators. None if it is empty.
Cells splitAt(char separator, const std::string& text);

//! A share as a percentage, without the sign.
std::string percent(double share, int decimals = 1);

//! Three significant digits, never with an exponent.
std::string figure(double value);

} // namespace svmcv_test

#endif
