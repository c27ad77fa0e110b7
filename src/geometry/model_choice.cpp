// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "model_choice.hpp"

#include "epipolar_models.hpp"
#include "answer.hpp"
#include "map_models.hpp"

namespace cv {
namespace svmcv {
namespace {

//! In nats: what a richer model must gain. Chance gives it half a chi-squared with up to five
//! degrees of freedom.
const double MIN_ADVANTAGE = 10;

//! The same over a likelier matrix with as many: a plane's pose, or that of ordinary cameras.
const double SLIGHT_ADVANTAGE = 3;

//! In nats: with cameras a plane gives the pose too, so depth must be this clear. Without, it need
//! only be the likelier.
const float CLEAR_DEPTH = 2;

//! Whether the richer of two nested models fits better than its freedom explains.
bool outdoes(const Hypothesis& richer, const Hypothesis& simpler, double margin = MIN_ADVANTAGE)
{
    return richer.exists() &&
           richer.score > simpler.score + margin + BIAS_PER_MATCH * richer.inliers;
}

class ModelChoice
{
public:
    ModelChoice(Estimator& estimator, const Matches& matches, const Cameras& cameras,
                const Budget& budget)
        : estimator_(estimator), weighted_(estimator.weighted()), matches_(matches),
          budget_(budget), calibrated_(!cameras.empty())
    {
        if (calibrated_)
        {
            camera1_ = toWorking(matches.frame1) * cameras[0].matrix;
            camera2_ = toWorking(matches.frame2) * cameras[1].matrix;
        }
        else
            guessCameras(matches, camera1_, camera2_);
    }

    //! The simplest geometry that is no chance stands, unless a richer one explains more.
    Estimate choose()
    {
        findPlane();
        findGeneral();
        const bool planar = estimator_.isSignificant(plane_);
        // A few matches may fix a general matrix and no plane to hold it against.
        const bool contested = planar || (plane_.exists() && general_.inliers > SMALL_SAMPLE);
        if ((planar ? general_.exists() : estimator_.isSignificant(general_)) &&
            (!contested || (showsDepth() && !isBent())))
            return {GEOMETRY_GENERAL, general_, std::vector<Pose>(calibrated_, general_.pose)};
        const NoiseRange range = estimator_.rangeAt(plane_.scale);
        if (!planar || !spansPlane(homography_, plane_, weighted_.pairs.span()) ||
            medianError(weighted_, homography_, plane_) > 2 * range.most)
            return Estimate();
        if (!calibrated_)
            return {GEOMETRY_PLANAR, plane_, {}};
        for (const int freedom : {3, 4})
        {
            const RotationModel model(camera1_, camera2_, freedom);
            Hypothesis rotation = estimator_.searchMap(model, plane_.scale, budget_.plane);
            if (rotation.exists())
                Optimiser(model, range).polish(weighted_, rotation);
            rotation.significance = plane_.significance;
            if (!outdoes(plane_, rotation))
                return {GEOMETRY_ROTATION, rotation, {rotation.pose}};
        }
        return {GEOMETRY_PLANAR, plane_, posesOfPlane()};
    }

private:
    void findPlane()
    {
        plane_ = estimator_.fitMap(homography_, budget_.plane);
        parallax2_ = plane_.exists()
                         ? measureParallax(weighted_, plane_.matrix)
                         : std::vector<float>(weighted_.size(), matches_.frame2.extent.area());
        onPlane_ = listWhere(weighted_.size(), [&](int i) {
            return parallax2_[i] < square(NOISE_DEVIATIONS * plane_.noise);
        });
        inPlane_ = Vec3d(0, 0, DBL_MIN);
        for (const int i : onPlane_)
            inPlane_ += sourceOf(weighted_.pairs.span(), i);
        inPlane_ /= inPlane_[2];
    }

    //! Where the plane holds most matches, few samples include two that fix the epipole.
    void offerEpipoles(float scale, Ransac& ransac) const
    {
        const float radius2 = square(USUAL_NOISES * std::min(plane_.noise, 2 * scale));
        std::vector<float> importance(places_.size());
        for (int i = 0; i < places_.size(); ++i)
            importance[i] = parallax2_[i] > radius2 ? places_.weight[i] : 0;
        const WeightedMatches offPlane = places_.resample(importance, PROBES);
        if (!plane_.exists() || offPlane.size() < 2)
            return;
        const PlaneAndParallaxModel model(plane_.matrix);
        Ransac epipoles(model, offPlane, {scale, scale});
        epipoles.search(budget_.epipole);
        for (const Hypothesis& leader : epipoles.finish())
            ransac.offer(leader.matrix);
    }

    Hypothesis findPose(EssentialModel&& model)
    {
        model.setPlane(plane_, inPlane_);
        return estimator_.fit(model, budget_.pose, [&](float scale, const Effort& effort) {
            Ransac ransac(model, places_, estimator_.searchRangeAt(scale));
            for (const Hypothesis& pose : model.posesOfPlane())
                ransac.offer(pose);
            // The epipoles matter where a camera moves before a distant background.
            if (calibrated_ && mayOnlyRotate())
                offerEpipoles(scale, ransac);
            ransac.search(effort);
            if (plane_.exists() && !ransac.leaders().empty())
                ransac.offer(model.reversed(ransac.leaders()[0]));
            return bestOf(ransac.finish());
        });
    }

    //! That of ordinary cameras, unless another is clearly better.
    Hypothesis findFundamental()
    {
        const Hypothesis ordinary = findPose(SelfCalibratedModel(camera1_, camera2_));
        const float scale =
            ordinary.exists() ? ordinary.scale : std::max(plane_.scale, weighted_.pixel);
        Ransac ransac(fundamental_, places_, estimator_.searchRangeAt(scale));
        if (ordinary.exists())
            ransac.offer(ordinary.matrix);
        ransac.search(budget_.general);
        offerEpipoles(scale, ransac);
        Hypothesis free = bestOf(ransac.finish());
        free.scale = scale;
        if (free.exists())
            estimator_.polish(fundamental_, free);
        free.significance = std::max(free.significance, ordinary.significance);
        ordinary_ = !outdoes(free, ordinary, SLIGHT_ADVANTAGE);
        return ordinary_ ? ordinary : free;
    }

    void findGeneral()
    {
        // A small plane shows too little of what hides it.
        if (onPlane_.size() > MANY_INLIERS)
            discountCopies(weighted_, parallax2_, onPlane_);
        places_ = estimator_.countedBy(LINE_PLACES);
        general_ = calibrated_ ? findPose(EssentialModel(camera1_, camera2_)) : findFundamental();
        if (general_.exists() && onPlane_.size() > MANY_INLIERS)
            discountRepeats(weighted_, parallax2_, plane_.matrix.inv(), general_,
                            matches_.pairs.span());
        if (general_.exists() && isStill())
            discountMovers(weighted_, parallax2_, general_);
    }

    //! Whether the plane's matches stay where they are.
    bool isStill() const
    {
        const PairSpan pairs = weighted_.pairs.span();
        const double radius =
            USUAL_NOISES * std::max(plane_.noise, PRECISE_NOISE * weighted_.pixel);
        return holdsForMost(evenSample(onPlane_, PROBES), [&](int i) {
            return norm(matches_.frame2.toCaller(pairs.u[i], pairs.v[i]) -
                        matches_.frame1.toCaller(pairs.x[i], pairs.y[i])) <
                   radius * matches_.frame2.unit;
        });
    }

    //! Whether the plane is so small that it fixes little more than an affine map.
    bool isPatch() const
    {
        const double radius = COMPACT_RADIUS * pixelOf(matches_.frame1);
        return holdsForMost(evenSample(onPlane_, PROBES), [&](int i) {
            return norm(sourceOf(weighted_.pairs.span(), i) - inPlane_) < radius;
        });
    }

    //! Whether the plane's homography is about a rotation's, which leaves the epipole free.
    bool mayOnlyRotate() const
    {
        const Matx33d rotation =
            normalised(camera2_.inv() * plane_.matrix * camera1_) * std::sqrt(3.);
        return norm(rotation - nearestRotation(rotation)) < FOCAL_ERROR;
    }

    //! A wrong focal length leaves smooth errors too, but none under a free fundamental matrix.
    bool isBent()
    {
        return bends(weighted_, plane_, general_) &&
               (!calibrated_ || bends(weighted_, plane_, findFundamental()));
    }

    //! How many degrees of freedom of the general matrix the plane leaves to the other matches.
    int freedomOffPlane() const
    {
        if (isPatch())
            return 3;
        if (mayOnlyRotate() || !(calibrated_ || ordinary_))
            return 2;
        return calibrated_ ? 0 : 1;
    }

    bool showsDepth() const
    {
        const int freedom = freedomOffPlane();
        if (significanceOfDepth(weighted_, parallax2_, general_, freedom) <=
            (calibrated_ ? CLEAR_DEPTH : 0))
            return false;
        // A plane and a lens would explain the depth of a few matches.
        return calibrated_ || weighted_.size() < MANY_INLIERS ||
               significanceOfDepth(
                   weighted_, measureParallaxThroughLens(weighted_, plane_, camera1_, camera2_),
                   general_, freedom) > 0;
    }

    //! A plane's own poses use both coordinates of each match. They stand unless the matches fit
    //! their lines better under another, as on a wall that is not quite flat.
    std::vector<Pose> posesOfPlane() const
    {
        EssentialModel model(camera1_, camera2_);
        model.setPlane(plane_, inPlane_);
        Optimiser optimiser(model,
                            estimator_.rangeAt(general_.exists() ? general_.scale : plane_.scale));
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
        if (!poses.empty() && outdoes(general_, poses[0],
                                      SLIGHT_ADVANTAGE + poses[0].preference - general_.preference))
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

    Estimator& estimator_;
    WeightedMatches& weighted_; //!< the estimator's
    WeightedMatches places_;    //!< on which general matrices compete
    const Matches& matches_;
    const Budget budget_;
    const bool calibrated_;
    bool ordinary_ = false;     //!< the general matrix is that of ordinary cameras
    Matx33d camera1_, camera2_; //!< known, or else guessed
    const MapModel homography_;
    const FundamentalModel fundamental_;
    Hypothesis plane_, general_;
    std::vector<float> parallax2_; //!< of each weighted match, from the plane
    std::vector<int> onPlane_;
    Vec3d inPlane_; //!< the middle of those in image 1
};

} // namespace

Estimate estimateGeometry(Estimator& estimator, const Matches& matches, const Cameras& cameras,
                          const Budget& budget)
{
    if (estimator.weighted().size() < MIN_MATCHES)
        return Estimate();
    return ModelChoice(estimator, matches, cameras, budget).choose();
}

} // namespace svmcv
} // namespace cv
