// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Finds a matrix without knowing the noise. Hypotheses compete at the noise of a good detector,
// since at a wider one wrong matrices win by taking in near misses. The winner's own noise is then
// measured, and while its inliers leave that open, the search is repeated at a wider scale.

#ifndef OPENCV_SVMCV_GEOMETRY_ESTIMATOR_HPP
#define OPENCV_SVMCV_GEOMETRY_ESTIMATOR_HPP

#include "../sheets/pool.hpp"
#include "ransac.hpp"

namespace cv {
namespace svmcv {

// The tests against chance. Each gives a significance: -ln of the number of false alarms, that is,
// of how many matrices as good a search would find in matches that are wrong.

//! Whether there is an answer at all: the a-contrario test of ORSA (Moisan and Stival, 2004), at
//! the best number of inliers.
class ChanceTest
{
public:
    //! The matches outlive it. If they may be `tracked`, it expects wrong ones near their sources.
    ChanceTest(const Matches& matches, bool tracked);

    //! It is exactly 0 if the matches just fix a map: they prove nothing, and none contradicts it.
    float significanceOf(const GeometricModel& model, const Hypothesis& hypothesis) const;

    //! The bound rises with the number of matches. A handful cannot prove much, and is rarely
    //! offered unless it is right.
    bool passes(const Hypothesis& hypothesis) const;

private:
    bool areCopies(int i, int j, float reach) const;
    float outlierDensity(const GeometricModel& model, const Hypothesis& hypothesis) const;

    const Matches& matches_;
    const PairSpan pairs_;
    const bool tracked_;
    const float strictness_; //!< from 0 for a handful of matches to 1
    const Vec2f pixels_;     //!< of each image
    TrackerPrior tracker_;
    Pairs crossed_; //!< one match's source with another's target
};

//! Whether a general matrix explains more than the dominant plane: the log likelihood ratio of
//! parallax along its epipolar lines against parallax in random directions, less what a search
//! finds by luck. Given the plane, the matrix has `freedom` degrees of freedom.
float significanceOfDepth(const WeightedMatches& matches, const std::vector<float>& parallax2,
                          const Hypothesis& general, int freedom);

class Estimator
{
public:
    //! Gives the best hypothesis at a scale of noise, with an effort.
    using Search = std::function<Hypothesis(float scale, const Effort& effort)>;

    //! The matches are undistorted. They and the sheets' pieces outlive it. See ChanceTest for
    //! `tracked`.
    Estimator(const Matches& matches, const std::vector<Piece>& pieces, WeightedMatches weighted,
              bool tracked);

    WeightedMatches& weighted() { return weighted_; }

    //! The matches on which motions compete.
    WeightedMatches countedBy(const Places& places) const
    {
        return weighted_.countedByPlaces(matches_.frame1.extent, places);
    }

    //! The noise that is believed of a hypothesis from a search at this scale.
    NoiseRange rangeAt(float scale) const { return {leastNoise_, SCALE_STEP * scale}; }

    //! The range in which epipolar matrices compete.
    NoiseRange searchRangeAt(float scale) const { return {leastNoise_, scale}; }

    //! Polishes the winner at each scale, and returns the most significant one. It may not exist.
    Hypothesis fit(const GeometricModel& model, const Effort& effort, const Search& search);

    //! The same for a map.
    Hypothesis fitMap(const GeometricModel& model, const Effort& effort);

    //! The best map at one scale, not polished.
    Hypothesis searchMap(const GeometricModel& model, float scale, const Effort& effort) const;

    //! Polishes a hypothesis at its scale, and sets its significance.
    void polish(const GeometricModel& model, Hypothesis& hypothesis);

    bool isSignificant(const Hypothesis& hypothesis) const { return chance_.passes(hypothesis); }

private:
    void inheritSignificance(const GeometricModel& model, Hypothesis& hypothesis);

    const Matches& matches_;
    const std::vector<Piece>& pieces_;
    const float leastNoise_;
    ChanceTest chance_;
    WeightedMatches weighted_;
};

inline bool holdsForMost(const std::vector<int>& list, const std::function<bool(int)>& holds)
{
    return 2 * static_cast<size_t>(std::count_if(list.begin(), list.end(), holds)) > list.size();
}

//! Whether neighbours among the listed pairs err to the same side. Noise does not: it is the model
//! that misses the scene.
bool errorsAreSmooth(const GeometricModel& model, const Matx33d& matrix, const PairSpan& pairs,
                     const std::vector<int>& list);

//! False if the map's inliers lie along a line in either image, and so fix no more than a
//! similarity.
bool spansPlane(const GeometricModel& model, const Hypothesis& map, const PairSpan& pairs);

} // namespace svmcv
} // namespace cv

#endif
