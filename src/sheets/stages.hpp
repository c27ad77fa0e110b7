// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// The stages of METHOD_SHEETS, in the order in which learnSheets() runs them.

#ifndef OPENCV_SVMCV_STAGES_HPP
#define OPENCV_SVMCV_STAGES_HPP

#include "../base/model.hpp"
#include "patches.hpp"

namespace cv {
namespace svmcv {

//! *Members* are more likely right than wrong. *Plausible* matches would be if the surface curved
//! more than the view knows: the next view is learnt from both, and so explores.
class Membership
{
public:
    //! `minNoise` is what rounding alone would cause.
    explicit Membership(float minNoise) : minNoise2_(minNoise * minNoise) {}

    //! Starts with the members of a patch, and gives the view its homography and noise.
    void start(const SeedPatch& patch, View& view);

    //! Estimates the piece's forward tolerance, cues and near misses, and finds the members and the
    //! plausible. `scale2` is the square of the ratio of lengths in image 2 to those in image 1.
    void update(const Pool& pool, Piece& piece, float scale2, int maxSample);

    //! The places in the pool of all members as of the last update().
    const int* listMembers(const Pool& pool, const Piece& piece, int& count);

    //! The plausible matches or a sample of them, with their errors and weights.
    PairSpan sample() const { return sample_.span(); }
    const Errors& errors() const { return errors_; }

    float members = 0, plausible = 0; //!< how many
    float candidates = 0;             //!< matches with a source among the anchors

    //! The squared noise as neighbours' errors differ by it, which the view's misfit does not sway.
    float localNoise2 = 0;

private:
    void gatherNear(const Pool& pool, const View& view, int maxSample);
    void calibrate(const Pool& pool, Piece& piece);
    void weigh(const Pool& pool, const Piece& piece, const Tolerance& tolerance, const int* places);
    float leastStep2(int member, int neighbours) const;
    void estimateLocalNoise();
    float nearMissShare() const;
    void keepPlausible(const Pool& pool, const Piece& piece);

    float minNoise2_;
    float scale2_ = 1;
    float radius2_ = 0;         //!< the tolerance at an anchor
    float seen_ = 0;            //!< no error within it is missed
    Array<int> near_, thinned_; //!< places in the pool: all that are near, and the sample
    int nearCount_ = 0;
    bool thin_ = false;   //!< the sample left some of them out
    Array<int> accepted_; //!< places in the sample
    int acceptedCount_ = 0;
    Array<int> memberPlaces_, kept_;
    Array<float> memberWeight_;
    Pairs sample_;
    Errors errors_;
};

//! Grows a patch into a piece of surface: learns its view, takes what agrees, and repeats.
class PieceGrower
{
public:
    //! `minNoise` is what rounding alone would cause.
    explicit PieceGrower(float minNoise) : minNoise_(minNoise), membership_(minNoise) {}

    //! Learns the view, and claims the members from the pool. False if too few are left.
    bool grow(Pool& pool, const SeedPatch& patch, Piece& piece);

private:
    bool converge(const Pool& pool, Piece& piece);
    void relearn(View& view);
    void deferBackward(Piece& piece) const;

    float minNoise_;
    float scale2_ = 1, noise_ = 0; //!< of the last round
    Membership membership_;
    std::vector<Anchor> anchors_;
    Pairs samples_;
    Point2f centre_; //!< of the anchors
    ViewLearner learner_;
};

//! Appends the pieces of surface that the pool holds. A `thorough` search also looks for sparse
//! surfaces. Returns whether the pool is too thin a sample for the small objects that it seems to
//! hold.
bool findPieces(Pool& pool, float minNoise, bool thorough, std::vector<Piece>& pieces);

//! Gives each match whose owner is `open` the piece, from `firstPiece` on, whose views most likely
//! hold it, if any does. A `threshold` above 0 bounds the residual, in the caller's pixels.
void judgeMatches(const Matches& matches, const std::vector<Piece>& pieces, size_t firstPiece,
                  double threshold, int open, Array<int>& owner);

//! The rows of each piece's matches: of an even sample, if there are very many.
std::vector<std::vector<int>> listMembers(const Array<int>& owner, size_t pieces);

//! Finds the pieces that are far rougher than the strongest, and notes their heading against it.
//! One whose matches head opposite ways gives way to a piece for each way, and gets sheet 0.
void splitMovers(const Matches& matches, float minNoise, Array<int>& owner,
                 std::vector<Piece>& pieces);

//! Gives the pieces that meet the same sheet, from 1. A piece that is to be dropped gets sheet 0.
//! `owner` has the piece of each pair.
CV_EXPORTS void assignSheets(const PairSpan& pairs, const Array<int>& owner,
                             std::vector<Piece>& pieces);

//! Adds detail to the views whose tolerance may hide near misses, and rejects those. With a
//! `threshold` above 0, in the caller's pixels, it also adds the detail that this needs.
void sharpenViews(const Matches& matches, double threshold, Verdict& verdict);

//! Renumbers the sheets, strongest first, by the matches that their pieces own, each worth its
//! share of its piece's significance.
CV_EXPORTS void rankSheets(const Array<int>& owner, std::vector<Piece>& pieces);

} // namespace svmcv
} // namespace cv

#endif
