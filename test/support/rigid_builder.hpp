// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Matches of flat panels in space, seen by two pinhole cameras.

#ifndef OPENCV_SVMCV_TEST_SUPPORT_RIGID_BUILDER_HPP
#define OPENCV_SVMCV_TEST_SUPPORT_RIGID_BUILDER_HPP

#include "scene_builder.hpp"

namespace svmcv_test {

inline Matx33d crossMatrix(const Vec3d& v)
{
    return Matx33d(0, -v[2], v[1], v[2], 0, -v[0], -v[1], v[0], 0);
}

//! Rotates about a vector by its length in radians.
inline Matx33d rotationOf(const Vec3d& vector)
{
    const double angle = norm(vector);
    const Matx33d axis = crossMatrix(vector / std::max(angle, DBL_MIN));
    return Matx33d::eye() + axis * std::sin(angle) + axis * axis * (1 - std::cos(angle));
}

inline Matx33d trueFundamental(const Scene& scene)
{
    return Matx33d(scene.K2).inv().t() * crossMatrix(Vec3d(scene.t.ptr<double>())) *
           Matx33d(scene.R) * Matx33d(scene.K1).inv();
}

//! In pixels.
inline double signedSampsonError(const Matx33d& F, const Point2d& source, const Point2d& target)
{
    const Vec3d p(source.x, source.y, 1), q(target.x, target.y, 1), line2 = F * p,
                                                                    line1 = F.t() * q;
    return q.dot(line2) / norm(Vec4d(line1[0], line1[1], line2[0], line2[1]));
}

inline double sampsonError(const Matx33d& F, const Point2d& source, const Point2d& target)
{
    return std::abs(signedSampsonError(F, source, target));
}

//! Collects the matches of a scene in metres. Camera 1 is at the origin and looks along z, with y
//! downwards. The main wall is about 10 m away, and the ground 1.6 m below.
class RigidBuilder : private SceneBuilder
{
public:
    using SceneBuilder::rng;

    explicit RigidBuilder(int seed) : SceneBuilder(seed, size(), size())
    {
        const double focal = rng.uniform(800., 1500.);
        // Compilers evaluate arguments in different orders, so each draw is a statement.
        const double cy = 480 + rng.gaussian(10);
        const double cx = 640 + rng.gaussian(10);
        K1 = K2 = Matx33d(focal, 0, cx, 0, focal, cy, 0, 0, 1);
        noise = rng.uniform(0.3, 0.8);
    }

    static Size size() { return Size(1280, 960); }

    void placeCamera(const Vec3d& centre, const Vec3d& rotation)
    {
        R = rotationOf(rotation);
        t = -(R * centre);
    }

    //! Camera 2 steps aside, and rotates back towards the wall.
    void stepAside()
    {
        const double step = rng.uniform(1.5, 4.) * (rng.uniform(0, 2) ? 1 : -1);
        const Vec3d centre = Vec3d(step, 0, 0) + jitter(0.6);
        placeCamera(centre, Vec3d(0, std::atan(step / 10), 0) + jitter(0.06));
    }

    //! Camera 2 gets another lens, and its image is cut from one side of its field.
    void zoomAndCrop()
    {
        const double scale = rng.uniform(1.3, 1.8);
        const Point2d offset = randomStep(rng, 200, 400);
        K2 = Matx33d(K1(0, 0) * scale, 0, 640 + offset.x, 0, K1(0, 0) * scale, 480 + offset.y, 0, 0,
                     1);
    }

    //! A square panel hides what is behind it. Returns its number.
    int addPanel(const Vec3d& centre, const Vec3d& rotation, double side, int label = RIGHT)
    {
        panels.push_back({centre, rotationOf(rotation), side, label, Matx33d::eye(), Vec3d()});
        return static_cast<int>(panels.size()) - 1;
    }

    void addWall(double distance = 10)
    {
        const double yaw = rng.uniform(-0.4, 0.4);
        addPanel(Vec3d(0, 0, distance), Vec3d(rng.gaussian(0.1), yaw, 0), 1e3);
    }

    void addGround() { addPanel(Vec3d(0, 1.6, 0), Vec3d(CV_PI / 2, 0, 0), 1e3); }

    //! A panel at some place in view. With a label above RIGHT it moves between the images.
    void addObject(double nearest, double furthest, double side, int label = RIGHT)
    {
        const Vec3d ray = rayOf(evenPoint(rng, shrunk(frameOf(size()), 200)));
        const Vec3d centre = ray * rng.uniform(nearest, furthest);
        Panel& panel = panels[addPanel(centre, jitter(0.3), side, label)];
        if (label == RIGHT)
            return;
        const Point2d step = randomStep(rng, 0.4, 1);
        panel.rotation = rotationOf(jitter(0.1));
        panel.translation = centre - panel.rotation * centre + Vec3d(step.x, step.y, 0);
    }

    //! Matches on the panels, where both cameras see them.
    void addSurfaces(int count)
    {
        for (int tries = 100 * count; count > 0 && tries > 0; --tries)
        {
            const Point2d point = evenPoint(rng, frameOf(size()));
            Vec3d place;
            const Panel* panel = cast(Vec3d(), rayOf(point), false, place);
            if (panel && panel == cast(centre2(), moved(*panel, place) - centre2(), true, place))
                count -= add(point, *panel, panel->label);
        }
    }

    //! Matches on no surface, such as twigs and posts: at a share of the depth of what is behind.
    //! One before a mover moves with it.
    void addLonePoints(int count, double nearest, double furthest)
    {
        for (int tries = 100 * count; count > 0 && tries > 0; --tries)
        {
            const Point2d point = evenPoint(rng, frameOf(size()));
            Vec3d place;
            if (const Panel* behind = cast(Vec3d(), rayOf(point), false, place))
            {
                Panel panel = *behind;
                panel.centre = place * rng.uniform(nearest, furthest);
                count -= add(point, panel, panel.label);
            }
        }
    }

    //! Windows of the first panel, each matched to its copy some way along the same row. Together
    //! they obey a fundamental matrix of their own.
    void addRepeats(int windows, int matchesEach)
    {
        const double pitch = rng.uniform(1.2, 2.);
        for (int window = 0; window < windows; ++window)
        {
            Panel copy = panels.front();
            const int steps = rng.uniform(1, 3) * (rng.uniform(0, 2) ? 1 : -1);
            copy.translation = copy.axes * Vec3d(pitch * steps, 0, 0);
            const Rect2d box = boxAround(evenPoint(rng, shrunk(frameOf(size()), 100)), 80, 130);
            for (int i = 0; i < matchesEach; ++i)
                add(evenPoint(rng, box), copy, WRONG);
        }
    }

    //! Adds even clutter. What is wrong and yet near its epipolar line is undecided.
    Scene finish(int clutter)
    {
        addEvenClutter(clutter);
        Scene result = SceneBuilder::finish();
        result.K1 = Mat(K1, true);
        result.K2 = Mat(K2, true);
        result.R = Mat(R, true);
        result.t = Mat(t, true);
        const Matx33d F = trueFundamental(result);
        for (int i = 0; i < result.count(); ++i)
            if (result.labels[i] != RIGHT && norm(t) > 0 &&
                sampsonError(F, result.points1[i], result.points2[i]) < 4)
                result.labels[i] = UNDECIDED;
        return result;
    }

    Vec3d jitter(double sigma)
    {
        const Point2d step = gaussianStep(rng, sigma);
        return Vec3d(step.x, step.y, rng.gaussian(sigma));
    }

private:
    struct Panel
    {
        Vec3d centre;
        Matx33d axes; //!< Its columns are the two sides and the normal.
        double side;
        int label;
        Matx33d rotation; //!< Image 2 shows a point X at rotation X + translation.
        Vec3d translation;
    };

    Vec3d rayOf(const Point2d& point) const { return K1.inv() * Vec3d(point.x, point.y, 1); }
    Vec3d centre2() const { return -(R.t() * t); }
    static Vec3d moved(const Panel& panel, const Vec3d& place)
    {
        return panel.rotation * place + panel.translation;
    }

    //! The first panel that a ray meets, before or after they have moved, and where.
    const Panel* cast(const Vec3d& from, const Vec3d& ray, bool after, Vec3d& place) const
    {
        const Panel* first = nullptr;
        double nearest = DBL_MAX;
        for (const Panel& panel : panels)
        {
            const Matx33d toPanel = (after ? panel.rotation * panel.axes : panel.axes).t();
            const Vec3d start =
                toPanel * (from - (after ? moved(panel, panel.centre) : panel.centre));
            const Vec3d step = toPanel * ray;
            const double length = -start[2] / step[2];
            if (length > 0 && length < nearest &&
                norm(start + step * length, NORM_INF) < panel.side / 2)
            {
                nearest = length;
                first = &panel;
            }
        }
        place = first ? from + ray * nearest : Vec3d();
        return first;
    }

    //! False if camera 2 does not see the point.
    bool add(const Point2d& point, const Panel& panel, int label)
    {
        const Vec3d normal = panel.axes * Vec3d(0, 0, 1);
        const Matx33d H = K2 *
                          (R * panel.rotation +
                           (R * panel.translation + t) * normal.t() / normal.dot(panel.centre)) *
                          K1.inv();
        if ((H * Vec3d(point.x, point.y, 1))[2] <= 0 ||
            !frameOf(size()).contains(project(H, point)))
            return false;
        // Detectors place some of their keypoints far worse than the rest.
        addMatch(point, warpOf(H), rng.uniform(0, 10) ? noise : 2.5 * noise, label);
        return true;
    }

    std::vector<Panel> panels;
    Matx33d K1, K2, R = Matx33d::eye();
    Vec3d t;
    double noise;
};

} // namespace svmcv_test

#endif
