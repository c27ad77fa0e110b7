// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "storage_geometry.hpp"

#include "camera_arguments.hpp"

namespace cv {
namespace svmcv {
namespace {

const char* const CAMERA_KEYS[] = {"camera1", "camera2"};

//! A plane leaves at most two.
const int MAX_POSES = 2;

template <int ROWS, int COLUMNS>
std::vector<double> entriesOf(const Matx<double, ROWS, COLUMNS>& matrix)
{
    return std::vector<double>(matrix.val, matrix.val + ROWS * COLUMNS);
}

void writePoses(FileStorage& storage, const std::vector<Pose>& poses)
{
    std::vector<double> rotations, translations;
    for (const Pose& pose : poses)
    {
        rotations.insert(rotations.end(), pose.rotation.val, pose.rotation.val + 9);
        translations.insert(translations.end(), pose.translation.val, pose.translation.val + 3);
    }
    storage << "poses"
            << "{"
            << "count" << static_cast<int>(poses.size()) << "rotations" << rotations
            << "translations" << translations << "}";
}

std::vector<Pose> readPoses(const Section& section)
{
    const int count = section.number("count", 1, MAX_POSES);
    // Rounding can take an entry of a unit vector just past 1.
    const double limit = 1 + FLT_EPSILON;
    const std::vector<double> rotations = section.list("rotations", 9 * count, -limit, limit);
    const std::vector<double> translations = section.list("translations", 3 * count, -limit, limit);
    std::vector<Pose> poses(count);
    for (size_t k = 0; k < poses.size(); ++k)
        poses[k] = {Matx33d(&rotations[9 * k]), Vec3d(&translations[3 * k])};
    return poses;
}

} // namespace

void writeCameras(FileStorage& storage, const Cameras& cameras)
{
    for (size_t k = 0; k < cameras.size(); ++k)
    {
        storage << CAMERA_KEYS[k] << "{"
                << "matrix" << entriesOf(cameras[k].matrix) << "distortionCount"
                << static_cast<int>(cameras[k].distortion.size());
        writeList(storage, "distortion", cameras[k].distortion);
        storage << "}";
    }
}

Cameras readCameras(const Section& root)
{
    Cameras cameras;
    if (root[CAMERA_KEYS[0]].empty() && root[CAMERA_KEYS[1]].empty())
        return cameras;
    for (const char* key : CAMERA_KEYS)
    {
        const Section section = root.section(key);
        const Matx33d matrix(section.list<double>("matrix", 9).data());
        const std::vector<double> distortion =
            section.list<double>("distortion", section.number("distortionCount", 0));
        cameras.push_back(readCamera(matrix, distortion, static_cast<int>(cameras.size()) + 1));
    }
    return cameras;
}

int versionFor(const TwoViewGeometry& geometry)
{
    const bool plainSampson = geometry.kind == GEOMETRY_GENERAL && !distorts(geometry.cameras);
    return geometry.binding && !plainSampson ? 2 : 1;
}

void writeGeometry(FileStorage& storage, const TwoViewGeometry& geometry)
{
    if (geometry.kind == GEOMETRY_GENERAL)
        storage << "fundamental" << entriesOf(geometry.matrix);
    else if (geometry.kind != GEOMETRY_NONE)
        storage << "geometry" << geometry.kind << "homography" << entriesOf(geometry.matrix)
                << "binding" << static_cast<int>(geometry.binding);
    writeCameras(storage, geometry.cameras);
    if (!geometry.poses.empty())
        writePoses(storage, geometry.poses);
}

TwoViewGeometry readGeometry(const Section& root)
{
    TwoViewGeometry geometry;
    if (!root["fundamental"].empty())
    {
        geometry.kind = GEOMETRY_GENERAL;
        geometry.matrix = Matx33d(root.list<double>("fundamental", 9).data());
        geometry.binding = true;
    }
    else if (!root["geometry"].empty() || !root["homography"].empty())
    {
        geometry.kind = root.number<int>("geometry", GEOMETRY_PLANAR, GEOMETRY_ROTATION);
        geometry.matrix = Matx33d(root.list<double>("homography", 9).data());
        geometry.binding = root.number("binding", 0, 1) != 0;
    }
    geometry.cameras = readCameras(root);
    if (!root["poses"].empty() || geometry.kind == GEOMETRY_ROTATION)
    {
        root.expect(geometry.kind != GEOMETRY_NONE && !geometry.cameras.empty(), "poses",
                    "a matrix and two cameras beside them");
        geometry.poses = readPoses(root.section("poses"));
    }
    return geometry;
}

} // namespace svmcv
} // namespace cv
