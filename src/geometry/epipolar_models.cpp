// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "epipolar_models.hpp"

namespace cv {
namespace svmcv {
namespace {

//! In squared radians: a sample whose iteration has come this near a solution is worth a score.
const float MAX_MISFIT = 1e-6f;

//! With this many steps from one start, this share of right samples reaches the right solution.
const int NEWTON_STEPS = 8;
const float YIELD = 0.15f;

//! In radians: descriptors do not match across a wider angle between the lines of sight.
const double MAX_VERGENCE = 1.5;

//! In radians: the angle between the optical axes of a stereo rig, or of frames of a video.
const double USUAL_TURN = 0.025;

//! A plane leaves two poses, and under the wrong one it is usually seen at a grazing angle, where
//! features are not matched. So a pose's prior is a power of the cosines of the two slants. It
//! grows with the matches, as the errors that they share do.
const double SLANT_POWER = 0.5;
const double SLANT_POWER_PER_MATCH = 0.1;
const double MIN_COSINES = 0.03;

//! The prior of each of Hypothesis::cameras is (1 + (value / scale)^2)^-power.
const double FOCAL_SPREAD = 1;
const double AXIS_SPREAD = 0.04;
const double SHARED_POWER = 6;
const double AXIS_DIFFERENCE = 0.005;
const double DIFFERENCE_POWER = 2.5;

//! Baselines in every direction, evenly over the sphere, with the cameras parallel or converging.
FivePointStarts makeStarts()
{
    FivePointStarts starts;
    for (int k = 0; k < BATCH; ++k)
    {
        // An additive recurrence of low discrepancy (Roberts, 2018).
        const auto fraction = [k](double step) { return std::fmod(0.5 + step * k, 1.); };
        const double vergence = MAX_VERGENCE * square(fraction(0.5497005));
        const double middle = std::acos((2 * fraction(0.6710436) - 1) * std::cos(vergence / 2));
        const double angles[] = {CV_2PI * fraction(0.8191725), middle - vergence / 2,
                                 middle + vergence / 2};
        for (int a = 0; a < 3; ++a)
        {
            starts.cosine[a][k] = static_cast<float>(std::cos(angles[a]));
            starts.sine[a][k] = static_cast<float>(std::sin(angles[a]));
        }
    }
    return starts;
}

//! The same geometry, for coordinates divided by `unit`.
Matx33d inUnit(const Matx33d& f, double unit)
{
    const double area = unit * unit;
    return Matx33d(f(0, 0) * area, f(0, 1) * area, f(0, 2) * unit, f(1, 0) * area, f(1, 1) * area,
                   f(1, 2) * unit, f(2, 0) * unit, f(2, 1) * unit, f(2, 2));
}

//! Newton's method on the determinant: near rank 2 it does the work of an SVD in a tenth of the
//! time.
Matx33d ofRankTwo(Matx33d matrix)
{
    for (int step = 0; step < 3; ++step)
    {
        const Matx33d slope = cofactors(matrix);
        matrix -= slope * (determinant(matrix) / (slope.dot(slope) + DBL_MIN));
    }
    return matrix;
}

} // namespace

void FundamentalModel::generate(const PairSpan& pairs, const int* samples, int count,
                                std::vector<Matx33d>& matrices) const
{
    // Two more rows, which no geometry shares, pick a basis of the null space.
    Matx<double, 9, 9> rows;
    Matx<double, 9, 2> sides;
    RNG().fill(rows, RNG::UNIFORM, -1, 1);
    sides(7, 0) = sides(8, 1) = 1;
    const Matx33d toUnit = Matx33d::diag(Vec3d(1 / SPREAD, 1 / SPREAD, 1));
    for (const int* s = samples; s < samples + 7 * count; s += 7)
    {
        for (int r = 0; r < 7; ++r)
            std::copy_n((toUnit * targetOf(pairs, s[r]) * (toUnit * sourceOf(pairs, s[r])).t()).val,
                        9, &rows(r, 0));
        const Matx<double, 2, 9> basis = rows.solve(sides).t();
        const Matx33d a(basis.val), b(basis.val + 9);
        // The coefficients of det(t a + b).
        const Vec4d cubic(determinant(a), cofactors(a).dot(b), cofactors(b).dot(a), determinant(b));
        Vec3d roots;
        for (int k = solveCubic(cubic, roots); k-- > 0;)
            matrices.push_back(inUnit(normalised(a * roots[k] + b), 1 / SPREAD));
    }
}

void FundamentalModel::adopt(const WeightedMatches&, Hypothesis& hypothesis) const
{
    move(Step(), hypothesis);
}

void FundamentalModel::move(const Step& step, Hypothesis& hypothesis) const
{
    const Matx33d moved = normalised(inUnit(hypothesis.matrix, SPREAD)) + Matx33d(step.val);
    hypothesis.matrix = inUnit(normalised(ofRankTwo(moved)), 1 / SPREAD);
}

PlaneAndParallaxModel::PlaneAndParallaxModel(const Matx33d& homography)
    : GeometricModel({2, 1, 3, 2, 1}), homography_(homography)
{
}

void PlaneAndParallaxModel::generate(const PairSpan& pairs, const int* samples, int count,
                                     std::vector<Matx33d>& matrices) const
{
    const auto parallaxLine = [&](int i) {
        return (homography_ * sourceOf(pairs, i)).cross(targetOf(pairs, i));
    };
    for (const int* s = samples; s < samples + 2 * count; s += 2)
    {
        const Matx33d matrix =
            crossMatrix(parallaxLine(s[0]).cross(parallaxLine(s[1]))) * homography_;
        if (matrix.dot(matrix) > 0)
            matrices.push_back(inUnit(normalised(inUnit(matrix, SPREAD)), 1 / SPREAD));
    }
}

void PlaneAndParallaxModel::move(const Step& step, Hypothesis& hypothesis) const
{
    const Matx33d change = crossMatrix(Vec3d(step[0], step[1], step[2] / SPREAD)) * homography_;
    const Matx33d moved =
        normalised(inUnit(hypothesis.matrix, SPREAD)) +
        inUnit(change, SPREAD) * (1 / (SPREAD * norm(homography_.get_minor<2, 2>(0, 0))));
    hypothesis.matrix = inUnit(normalised(moved), 1 / SPREAD);
}

EssentialModel::EssentialModel(const Matx33d& camera1, const Matx33d& camera2, int parameters)
    : GeometricModel({5, 1, parameters, std::min(parameters, 7), YIELD}), toRay_{camera1.inv(),
                                                                                 camera2.inv()}
{
}

void EssentialModel::generate(const PairSpan& pairs, const int* samples, int count,
                              std::vector<Matx33d>& matrices) const
{
    static const FivePointStarts STARTS = makeStarts();
    const Matx33f a = toRay_[0], b = toRay_[1];
    FivePointBatch batch;
    for (int lane = 0; lane < BATCH; ++lane)
        for (int k = 0; k < 5; ++k)
        {
            const int i = samples[(lane < count ? 5 * lane : 0) + k];
            batch.x[k][lane] = a(0, 0) * pairs.x[i] + a(0, 1) * pairs.y[i] + a(0, 2);
            batch.y[k][lane] = a(1, 1) * pairs.y[i] + a(1, 2);
            batch.u[k][lane] = b(0, 0) * pairs.u[i] + b(0, 1) * pairs.v[i] + b(0, 2);
            batch.v[k][lane] = b(1, 1) * pairs.v[i] + b(1, 2);
        }
    kernels().geometry->solveFivePoints(STARTS, NEWTON_STEPS, batch);
    for (int lane = 0; lane < count; ++lane)
        if (batch.misfit[lane] < MAX_MISFIT)
        {
            Matx33d essential;
            for (int k = 0; k < 9; ++k)
                essential.val[k] = batch.essential[k][lane];
            matrices.push_back(toRay_[1].t() * essential * toRay_[0]);
        }
}

void EssentialModel::adopt(const WeightedMatches& matches, Hypothesis& hypothesis) const
{
    // With |t| = 1, R = cofactors(E) - [t]x E (Horn, 1990), and -E gives the other rotation.
    const Matx33d toRay1 = toRay(hypothesis, 0), toRay2 = toRay(hypothesis, 1);
    const Matx33d essential =
        normalised(toRay2.inv().t() * hypothesis.matrix * toRay1.inv()) * std::sqrt(2.);
    const Vec3d t = epipoleOf(essential);
    const Matx33d twist = crossMatrix(t) * essential;
    const Matx33d rotations[] = {nearestRotation(cofactors(essential) - twist),
                                 nearestRotation(cofactors(essential) + twist)};

    const PairSpan pairs = matches.pairs.span();
    std::vector<float> error2;
    errors().measure(pairs, Matx33f(hypothesis.matrix).val, 1, roomFor(error2, pairs.size));
    double inFront[4] = {};
    for (int i = 0, stride = divUp(pairs.size, SMALL_SAMPLE); i < pairs.size; i += stride)
    {
        const Vec3d first = rotations[0] * (toRay1 * sourceOf(pairs, i)),
                    second = toRay2 * targetOf(pairs, i);
        // The other rotation differs by 180 degrees about t.
        const bool twisted = t.cross(first).dot(t.cross(second)) < 0;
        const Vec3d ray = twisted ? 2 * t.dot(first) * t - first : first;
        const bool reversed = second.cross(t).dot(second.cross(ray)) > 0;
        // A distant point is in front or behind by the error of the rotation, so it has less say.
        const double parallax = norm(second.cross(ray)) / toRay2(0, 0);
        inFront[2 * twisted + reversed] +=
            matches.weight[i] * std::min<double>(parallax, SAME_PIXELS) /
            (1 + error2[i] / square(USUAL_NOISES * hypothesis.noise));
    }
    const auto best = std::max_element(inFront, inFront + 4) - inFront;
    hypothesis.pose = {rotations[best / 2], best % 2 ? -t : t};
    move(Step(), hypothesis);
}

void EssentialModel::move(const Step& step, Hypothesis& hypothesis) const
{
    Pose& pose = hypothesis.pose;
    const Vec3d t = pose.translation, across = acrossOf(t);
    pose.rotation = rotationBy(Vec3d(step[0], step[1], step[2])) * pose.rotation;
    pose.translation = normalised(t + across * step[3] + t.cross(across) * step[4]);
    hypothesis.matrix = toRay(hypothesis, 1).t() * crossMatrix(pose.translation) * pose.rotation *
                        toRay(hypothesis, 0);
}

void EssentialModel::measure(const Hypothesis& hypothesis, const PairSpan& pairs,
                             float* error2) const
{
    GeometricModel::measure(hypothesis, pairs, error2);
    const Matx33d camera2 = toRay(hypothesis, 1).inv();
    const Matx33f infinity = camera2 * hypothesis.pose.rotation * toRay(hypothesis, 0);
    const Vec3f epipole = camera2 * hypothesis.pose.translation;
    kernels().geometry->addDepthErrors(pairs, infinity.val, epipole.val, error2);
}

Penalty EssentialModel::penaltyOf(const Hypothesis& hypothesis) const
{
    // A narrow view trades rotation for translation almost freely, and many cameras turn little.
    // Beyond a few times that angle the prior is flat.
    const Matx33d& rotation = hypothesis.pose.rotation;
    const double spread2 = square(USUAL_TURN) + 2 * (1 - rotation(2, 2));
    const double odds = MAX_ODDS * square(square(USUAL_TURN) / spread2);
    Penalty penalty;
    penalty.value = std::log((1 + MAX_ODDS) / (1 + odds));
    penalty.curvature[0] = penalty.curvature[1] = odds / (1 + odds) * 4 / spread2;
    penalty.slope[0] = -penalty.curvature[0] * rotation(1, 2);
    penalty.slope[1] = penalty.curvature[1] * rotation(0, 2);
    return penalty;
}

void EssentialModel::setPlane(const Hypothesis& plane, const Vec3d& inPlane)
{
    plane_ = plane;
    inPlane_ = inPlane;
}

Vec3d normalOf(const Matx33d& homography, const Pose& pose)
{
    // At the scale where [t]x H = [t]x R.
    const Matx33d across = crossMatrix(pose.translation), seen = across * homography;
    const double scale = seen.dot(across * pose.rotation) / (seen.dot(seen) + DBL_MIN);
    return (homography * scale - pose.rotation).t() * pose.translation;
}

double EssentialModel::preferenceFor(const Hypothesis& hypothesis) const
{
    if (!plane_.exists())
        return 0;
    const Pose& pose = hypothesis.pose;
    const Matx33d toRay1 = toRay(hypothesis, 0);
    const Matx33d h = toRay(hypothesis, 1) * plane_.matrix * toRay1.inv();
    const Vec3d normal = normalised(normalOf(h, pose));
    const Vec3d ray = toRay1 * inPlane_;
    const double cosines =
        std::abs(normal.dot(normalised(ray)) * (pose.rotation * normal).dot(normalised(h * ray)));
    // A plane that is far rougher than the noise is no surface.
    const double flatness =
        std::min(square(NOISE_DEVIATIONS * hypothesis.noise / plane_.noise), 1.f);
    return flatness * (SLANT_POWER + SLANT_POWER_PER_MATCH * plane_.inliers) *
           std::log(std::max(MIN_COSINES, cosines));
}

std::vector<Hypothesis> EssentialModel::posesOfPlane() const
{
    // H = R + t n', once its middle singular value is 1. It keeps the length of the middle singular
    // vector, and of two more, each of which spans a plane with it (Ma and others, 2004, 5.3.3).
    Matx33d h = toRay_[1] * plane_.matrix * toRay_[0].inv(), vectors;
    Vec3d squares;
    std::vector<Hypothesis> poses;
    if (!plane_.exists() || !checkRange(h) || !eigen(h.t() * h, squares, vectors) ||
        !(squares[2] > 0))
        return poses;
    h *= 1 / std::sqrt(squares[1]);
    const Vec3d middle = rowOf(vectors, 1), ray = toRay_[0] * inPlane_;
    for (const double sign : {1., -1.})
    {
        const Vec3d kept =
            normalised(rowOf(vectors, 0) * std::sqrt(squares[1] - squares[2]) +
                       rowOf(vectors, 2) * (sign * std::sqrt(squares[0] - squares[1])));
        const Vec3d normal = middle.cross(kept), a = h * middle, b = h * kept;
        Hypothesis pose;
        pose.pose.rotation = fromRows(a, b, a.cross(b)).t() * fromRows(middle, kept, normal);
        pose.pose.translation = normalised((h - pose.pose.rotation) * normal * normal.dot(ray));
        if (!(norm(pose.pose.translation) > 0.5))
            continue;
        move(Step(), pose);
        poses.push_back(pose);
    }
    return poses;
}

Hypothesis EssentialModel::reversed(Hypothesis hypothesis) const
{
    Pose& pose = hypothesis.pose;
    const Vec3d a = normalised(toRay(hypothesis, 0) * inPlane_), turned = pose.rotation * a;
    const Vec3d b = normalised(toRay(hypothesis, 1) * plane_.matrix * inPlane_);
    const Vec3d across = b.cross(turned);
    const double depth = pose.translation.cross(b).dot(across) / (across.dot(across) + DBL_MIN);
    const Vec3d point = turned * depth + pose.translation;
    pose.rotation =
        (Matx33d::eye() - 2 * b * b.t()) * pose.rotation * (Matx33d::eye() - 2 * a * a.t());
    pose.translation = normalised(point - pose.rotation * a * depth);
    move(Step(), hypothesis);
    return hypothesis;
}

SelfCalibratedModel::SelfCalibratedModel(const Matx33d& guess1, const Matx33d& guess2)
    : EssentialModel(guess1, guess2, MAX_PARAMETERS)
{
}

Matx33d SelfCalibratedModel::toRay(const Hypothesis& hypothesis, int camera) const
{
    const Vec6d& c = hypothesis.cameras;
    const double sign = camera ? 1 : -1, scale = std::exp(-c[0] - sign * c[3]);
    return Matx33d(scale, 0, -scale * (c[1] + sign * c[4]), 0, scale, -scale * (c[2] + sign * c[5]),
                   0, 0, 1) *
           EssentialModel::toRay(hypothesis, camera);
}

void SelfCalibratedModel::move(const Step& step, Hypothesis& hypothesis) const
{
    // A focal length that runs away would overflow the errors' gradients, and so fit every match.
    const double most = TAIL_DEVIATIONS * FOCAL_SPREAD;
    for (int k = 0; k < 6; ++k)
        hypothesis.cameras[k] =
            std::min(std::max(hypothesis.cameras[k] + step[5 + k], -most), most);
    EssentialModel::move(step, hypothesis);
}

Penalty SelfCalibratedModel::penaltyOf(const Hypothesis& hypothesis) const
{
    // Student's t. The differences peak sharply, for one camera, and have long tails, for two.
    const double scales[] = {FOCAL_SPREAD, AXIS_SPREAD,     AXIS_SPREAD,
                             FOCAL_ERROR,  AXIS_DIFFERENCE, AXIS_DIFFERENCE};
    Penalty penalty;
    for (int k = 0; k < 6; ++k)
    {
        const double value = hypothesis.cameras[k], power = k < 3 ? SHARED_POWER : DIFFERENCE_POWER;
        penalty.value += power * std::log1p(square(value / scales[k]));
        penalty.curvature[5 + k] = 2 * power / (square(scales[k]) + square(value));
        penalty.slope[5 + k] = penalty.curvature[5 + k] * value;
    }
    return penalty;
}

} // namespace svmcv
} // namespace cv
