// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "model_choice.hpp"

#include "deformation.hpp"
#include "essential_model.hpp"
#include "fundamental_model.hpp"
#include "lens.hpp"
#include "map_models.hpp"
#include "parallax.hpp"
#include "plane_degeneracy.hpp"
#include "rotation_model.hpp"

namespace cv {
namespace svmcv {
namespace {

//! Hypotheses are scored on so many matches.
const int SUBSET_SIZE = 256;

//! In nats: what a richer model must gain. Chance gives it half a chi-squared with up to five
//! degrees of freedom, and lenses and rough calibrations feign some more for each match.
const double MIN_ADVANTAGE = 10;
const double FEIGNED_ADVANTAGE = 0.05;

//! The baseline over the plane's distance, below which the camera may only have turned.
const double MAX_TURN_MISFIT = 0.02;

//! In nats: with cameras a plane gives the pose too, so depth must be this clear. Without, it need
//! only be the likelier.
const float MIN_EVIDENCE_OF_DEPTH = 2;

//! A plane and a lens have 12 parameters, with which they would explain the depth of fewer matches.
const int MIN_LENS_MATCHES = 48;

//! A facade repeats along its rows and its columns, so two epipoles may have to be set aside.
const int MAX_SEARCHES = 3;

//! So many matches tell whether the camera stands still.
const int PROBES = 128;

//! Whether the richer of two nested models fits better than its freedom explains.
bool outdoes(const Hypothesis& richer, const Hypothesis& simpler)
{
    return richer.exists() &&
           richer.score > simpler.score + MIN_ADVANTAGE + FEIGNED_ADVANTAGE * richer.inliers;
}

class ModelChoice
{
public:
    ModelChoice(const Matches& matches, const Verdict& sheets, WeightedMatches weighted,
                const Cameras& cameras, const Budget& budget)
        : matches_(matches), sheets_(sheets), weighted_(std::move(weighted)), budget_(budget),
          noise_(matches, sheets, weighted_), calibrated_(!cameras.empty())
    {
        if (calibrated_)
        {
            camera1_ = toWorking(matches.frame1) * cameras[0].matrix;
            camera2_ = toWorking(matches.frame2) * cameras[1].matrix;
        }
        else
            guessCameras(matches, camera1_, camera2_);
    }

    Estimate choose()
    {
        plane_ = findMap(homography_, weighted_, sheets_, noise_, budget_.plane);
        parallax2_ = plane_.exists()
                         ? measureParallax(weighted_, plane_.matrix)
                         : std::vector<float>(weighted_.size(), matches_.frame2.extent.area());
        if (plane_.exists())
            doubtCopies(weighted_, parallax2_);
        for (int search = 0; search < MAX_SEARCHES && !isStill(); ++search)
        {
            general_ =
                calibrated_ ? findPose(EssentialModel(camera1_, camera2_)) : findFundamental();
            if (!general_.exists() || calibrated_ ||
                !discountRepeats(weighted_, parallax2_, general_))
                break;
        }
        const Estimate general = general_.exists() && showsDepth() ? generalEstimate() : Estimate();
        return general.kind == GEOMETRY_NONE && plane_.exists() ? planarEstimate() : general;
    }

private:
    bool few() const { return weighted_.size() < FEW_MATCHES; }

    //! Whether most members stay where they are. One mover before such a camera looks exactly like
    //! depth before a distant background.
    bool isStill() const
    {
        const PairSpan pairs = weighted_.pairs.span();
        const double radius = 3 * std::max(plane_.noise, GOOD_NOISE) * matches_.frame2.unit;
        int balance = 0;
        for (int i = 0; i < pairs.size; i += 1 + pairs.size / PROBES)
        {
            const Point2d step = matches_.frame2.toCaller(pairs.u[i], pairs.v[i]) -
                                 matches_.frame1.toCaller(pairs.x[i], pairs.y[i]);
            balance += weighted_.owner[i] == NO_PIECE    ? 0
                       : step.dot(step) < square(radius) ? 1
                                                         : -1;
        }
        return balance > 0;
    }

    //! The middle of the plane's matches in image 1.
    Vec3d pointInPlane() const
    {
        Vec3d sum(0, 0, DBL_MIN);
        for (int i = 0; i < weighted_.size(); ++i)
            if (parallax2_[i] < square(3 * plane_.noise))
                sum += sourceOf(weighted_.pairs.span(), i);
        return sum / sum[2];
    }

    Hypothesis findPose(EssentialModel&& model)
    {
        model.setPlane(plane_, pointInPlane());
        Ransac ransac(model, weighted_, noise_.search, SUBSET_SIZE);
        for (const Hypothesis& pose : model.posesOfPlane())
            ransac.offer(pose);
        ransac.search(budget_.pose);
        Hypothesis best = bestOf(ransac.finish());
        if (best.exists())
            Optimiser(model, noise_.polish).polish(weighted_, best);
        return best;
    }

    //! That of ordinary cameras, unless another is clearly better.
    Hypothesis findFundamental()
    {
        const Hypothesis ordinary = findPose(SelfCalibratedModel(camera1_, camera2_));
        Ransac ransac(fundamental_, weighted_, noise_.search, SUBSET_SIZE);
        if (ordinary.exists())
            ransac.offer(ordinary.matrix);
        ransac.search(budget_.general);
        const WeightedMatches offPlane =
            selectOffPlane(weighted_, parallax2_, plane_.noise, SUBSET_SIZE);
        if (plane_.exists() && offPlane.size() >= 2)
        {
            const PlaneAndParallaxModel model(plane_.matrix);
            Ransac epipoles(model, offPlane, {noise_.search.most, noise_.search.most}, SUBSET_SIZE);
            epipoles.search(budget_.epipole);
            for (const Hypothesis& leader : epipoles.finish())
                ransac.offer(leader.matrix);
        }
        Hypothesis free = bestOf(ransac.finish());
        if (free.exists())
            Optimiser(fundamental_, noise_.polish).polish(weighted_, free);
        ordinary_ = !outdoes(free, ordinary);
        return ordinary_ ? ordinary : free;
    }

    //! Whether the plane's homography is about a rotation's, which leaves the epipole free.
    bool mayOnlyTurn() const
    {
        const Matx33d turn = normalised(camera2_.inv() * plane_.matrix * camera1_) * std::sqrt(3.);
        return norm(turn - nearestRotation(turn)) < MAX_TURN_MISFIT;
    }

    //! A wrong focal length leaves smooth errors too, but none under a free fundamental matrix.
    bool isBent() const
    {
        if (!bends(weighted_, plane_, general_))
            return false;
        if (!calibrated_)
            return true;
        Hypothesis free = general_;
        Optimiser(fundamental_, noise_.polish).polish(weighted_, free);
        return bends(weighted_, plane_, free);
    }

    bool showsDepth() const
    {
        if (!plane_.exists())
            return true;
        const int freedom = mayOnlyTurn() ? 2 : calibrated_ ? 0 : ordinary_ ? 1 : 2;
        if (evidenceOfDepth(weighted_, parallax2_, general_, freedom) <
                (calibrated_ ? MIN_EVIDENCE_OF_DEPTH : 0) ||
            isBent())
            return false;
        return calibrated_ || weighted_.size() < MIN_LENS_MATCHES ||
               evidenceOfDepth(weighted_,
                               measureParallaxThroughLens(weighted_, plane_, camera1_, camera2_),
                               general_, freedom) >= MIN_EVIDENCE_OF_DEPTH;
    }

    //! None, unless sheets vouch for the matches or chance would hardly give it. A sheet of a few
    //! cannot vouch for a fundamental matrix, whose free epipole fits any two wrong matches.
    Estimate estimateOf(int kind, const GeometricModel& model, const Hypothesis& hypothesis,
                        std::vector<Pose> poses = {}) const
    {
        Estimate estimate;
        if (sheets_.pieces.empty() || (kind == GEOMETRY_GENERAL && !calibrated_ && few()))
        {
            estimate.significance = testAgainstChance(
                model, hypothesis,
                kind == GEOMETRY_PLANAR && few() ? weighByStretch(hypothesis.matrix, weighted_)
                                                 : weighted_,
                matches_);
            if (!estimate.significance.suffices(model, hypothesis, matches_.pairs.size()))
                return Estimate();
        }
        estimate.kind = kind;
        estimate.reach = kind == GEOMETRY_PLANAR ? planeReach_ : 0;
        estimate.hypothesis = hypothesis;
        estimate.poses = std::move(poses);
        return estimate;
    }

    Estimate generalEstimate() const
    {
        if (!calibrated_)
            return estimateOf(GEOMETRY_GENERAL, fundamental_, general_);
        return estimateOf(GEOMETRY_GENERAL, EssentialModel(camera1_, camera2_), general_,
                          {general_.pose});
    }

    Estimate planarEstimate()
    {
        planeReach_ = polishMap(homography_, weighted_, noise_.polish, plane_);
        if ((!few() && medianError(weighted_, homography_, plane_) > 2 * MAX_NOISE) ||
            !spansPlane(homography_, weighted_, plane_))
            return Estimate();
        if (!calibrated_)
            return estimateOf(GEOMETRY_PLANAR, homography_, plane_);
        const RotationModel turning(camera1_, camera2_);
        Hypothesis rotation = findMap(turning, weighted_, sheets_, noise_,
                                      {budget_.plane.least, budget_.plane.least});
        if (rotation.exists())
            polishMap(turning, weighted_, noise_.polish, rotation);
        if (!outdoes(plane_, rotation))
            return estimateOf(GEOMETRY_ROTATION, turning, rotation, {rotation.pose});
        return estimateOf(GEOMETRY_PLANAR, homography_, plane_, posesOfPlane());
    }

    //! A plane's own poses use both coordinates of each match. They stand unless the matches fit
    //! their lines better under another, as on a wall that is not quite flat.
    std::vector<Pose> posesOfPlane() const
    {
        EssentialModel model(camera1_, camera2_);
        model.setPlane(plane_, pointInPlane());
        Optimiser optimiser(model, noise_.polish);
        std::vector<Hypothesis> poses = model.posesOfPlane();
        for (Hypothesis& pose : poses)
        {
            pose.noise = general_.exists() ? general_.noise : plane_.noise;
            optimiser.evaluate(weighted_, pose);
            pose.preference = model.preferenceFor(pose);
        }
        std::stable_sort(poses.begin(), poses.end(), isBetter);
        if (general_.exists() && poses.empty())
            poses.push_back(general_);
        if (general_.exists() && general_.score + general_.preference >
                                     poses[0].score + poses[0].preference + MIN_ADVANTAGE)
        {
            // It takes the place of the plane's pose that is nearer to it.
            const Vec3d t = general_.pose.translation;
            if (t.dot(poses.back().pose.translation) > t.dot(poses[0].pose.translation))
                poses.back() = poses[0];
            poses[0] = general_;
        }
        std::vector<Pose> result;
        for (const Hypothesis& pose : poses)
            if (!outdoes(poses[0], pose))
                result.push_back(pose.pose);
        return result;
    }

    const Matches& matches_;
    const Verdict& sheets_;
    WeightedMatches weighted_;
    const Budget budget_;
    const NoiseRanges noise_;
    const bool calibrated_;
    bool ordinary_ = false;     //!< the general matrix is that of ordinary cameras
    Matx33d camera1_, camera2_; //!< known, or else guessed
    const HomographyModel homography_;
    const FundamentalModel fundamental_;
    Hypothesis plane_, general_;
    float planeReach_ = 0;
    std::vector<float> parallax2_; //!< of each weighted match, from the plane
};

} // namespace

Estimate estimateGeometry(const Matches& matches, const Verdict& sheets, WeightedMatches weighted,
                          const Cameras& cameras, const Budget& budget)
{
    if (weighted.size() < MIN_MATCHES)
        return Estimate();
    return ModelChoice(matches, sheets, std::move(weighted), cameras, budget).choose();
}

} // namespace svmcv
} // namespace cv
