// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Groups pieces into sheets.

#ifndef OPENCV_SVMCV_GROUPING_HPP
#define OPENCV_SVMCV_GROUPING_HPP

#include "../base/model.hpp"

namespace cv {
namespace svmcv {

//! The rows of each piece's matches: of an even sample, if there are very many.
std::vector<std::vector<int>> listMembers(const Array<int>& owner, size_t pieces);

//! Gives the pieces that meet the same sheet, from 1. A piece that is to be dropped gets sheet 0.
//! `owner` has the piece of each pair.
CV_EXPORTS void assignSheets(const PairSpan& pairs, const Array<int>& owner,
                             std::vector<Piece>& pieces);

//! Renumbers the sheets, strongest first, by the matches that their pieces own, each worth its
//! share of its piece's significance.
CV_EXPORTS void rankSheets(const Array<int>& owner, std::vector<Piece>& pieces);

//! Finds the pieces that are far rougher than the strongest, and notes their heading against it.
//! One whose matches head opposite ways gives way to a piece for each way, and gets sheet 0.
void splitMovers(const Matches& matches, float minNoise, Array<int>& owner,
                 std::vector<Piece>& pieces);

} // namespace svmcv
} // namespace cv

#endif
