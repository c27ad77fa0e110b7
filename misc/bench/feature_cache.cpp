// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "datasets.hpp"

#include <cstdio>
#include <fstream>
#include <random>

namespace svmcv_test {
namespace {

using Matrices = std::vector<Mat>;

//! Part of every key. Raise it when the detectors' settings or the files' layout change.
const char* const CACHE_FORMAT = "1";

//! An ALIKED descriptor is stored as ALIKED_ZERO + ALIKED_UNIT * value.
const double ALIKED_ZERO = 128, ALIKED_UNIT = 127;

//! The limit of the ratio test before a peer.
const float PEER_RATIO = 0.85f;

std::string alikedPath(const std::string& imagePath, const std::string& extension)
{
    return imagePath.substr(0, imagePath.rfind('.')) + ".aliked." + extension;
}

//! Names an image's features by the 64-bit FNV-1a hash of everything that they follow from.
std::string featureKey(const std::string& path, const std::string& detector)
{
    const std::string source =
        detector == "aliked" ? readFile(alikedPath(path, "csv")) + readFile(alikedPath(path, "png"))
                             : CV_VERSION;
    unsigned long long hash = 14695981039346656037ULL;
    for (const char byte : CACHE_FORMAT + readFile(path) + source)
        hash = (hash ^ static_cast<uchar>(byte)) * 1099511628211ULL;
    return detector + format("-%016llx", hash);
}

std::string cacheFolder()
{
    if (const char* const folder = std::getenv("SVMCV_CACHE"))
        return std::string(folder) + "/photos";
    if (const char* const caches = std::getenv("XDG_CACHE_HOME"))
        return std::string(caches) + "/svmcv/photos";
    if (const char* const home = std::getenv("HOME"))
        return std::string(home) + "/.cache/svmcv/photos";
    throw std::runtime_error("set SVMCV_CACHE to a folder for the features");
}

//! A cache file lists matrices: rows, columns and type as 32-bit integers, then the elements.
Matrices cached(const std::string& key, size_t count, const std::function<Matrices()>& compute)
{
    const std::string path = cacheFolder() + "/" + key;
    std::ifstream file(path, std::ios::binary);
    Matrices matrices;
    for (int shape[3]; file.read(reinterpret_cast<char*>(shape), sizeof(shape));)
    {
        Mat matrix(shape[0], shape[1], shape[2]);
        if (file.read(reinterpret_cast<char*>(matrix.data), matrix.dataend - matrix.datastart))
            matrices.push_back(matrix);
    }
    if (matrices.size() == count)
        return matrices;

    matrices = compute();
    std::string bytes;
    for (const Mat& matrix : matrices)
    {
        const int shape[] = {matrix.rows, matrix.cols, matrix.type()};
        bytes.append(reinterpret_cast<const char*>(shape), sizeof(shape));
        bytes.append(matrix.datastart, matrix.dataend);
    }
    // The file appears whole or not at all, as several runs may share the cache.
    const std::string draft = path + format(".%08x", std::random_device()());
    writeFile(draft, bytes);
    if (std::rename(draft.c_str(), path.c_str()) != 0)
        throw std::runtime_error("cannot write '" + path + "'");
    return matrices;
}

template <typename Record>
Mat asBytes(std::vector<Record>& records)
{
    return Mat(static_cast<int>(records.size()), sizeof(Record), CV_8U, records.data()).clone();
}

template <typename Record>
std::vector<Record> asRecords(const Mat& bytes)
{
    const Record* const first = reinterpret_cast<const Record*>(bytes.data);
    return {first, first + bytes.rows};
}

//! The keypoints, their descriptors as bytes, which loses nothing, and the image's size.
Matrices detect(const std::string& imagePath, const std::string& detector)
{
    const Mat image = readGrey(imagePath);
    std::vector<KeyPoint> keypoints;
    Mat descriptors;
    if (detector == "sift")
        SIFT::create(4000, 3, 0.02)->detectAndCompute(image, noArray(), keypoints, descriptors);
    else if (detector == "orb")
        ORB::create(4000)->detectAndCompute(image, noArray(), keypoints, descriptors);
    else
    {
        for (const Names& row : readCsv(alikedPath(imagePath, "csv"), 2))
            keypoints.emplace_back(std::stof(row[0]), std::stof(row[1]), 1.f);
        descriptors = readGrey(alikedPath(imagePath, "png"));
    }
    CV_Assert(static_cast<size_t>(descriptors.rows) == keypoints.size());
    return {asBytes(keypoints), Mat1b(descriptors), Mat(Vec2i(image.cols, image.rows), true)};
}

//! The nearest neighbours, and which of them are mutual. Floats hold these distances exactly.
Matrices searchNeighbours(const Mat& bytes1, const Mat& bytes2, bool hamming)
{
    if (bytes1.rows == 0 || bytes2.rows < 2)
        return {Mat(), Mat()};
    const Mat rows1 = hamming ? bytes1 : Mat1f(bytes1), rows2 = hamming ? bytes2 : Mat1f(bytes2);
    const BFMatcher matcher(hamming ? NORM_HAMMING : NORM_L2SQR);
    std::vector<std::vector<DMatch>> forward;
    std::vector<DMatch> backward;
    matcher.knnMatch(rows1, rows2, forward, 2);
    matcher.match(rows2, rows1, backward);
    std::vector<DMatch> nearest = withRatios(forward, 2);
    std::vector<uchar> mutual(nearest.size());
    for (DMatch& match : nearest)
    {
        match.distance = hamming ? match.distance : std::sqrt(match.distance);
        mutual[match.queryIdx] = backward[match.trainIdx].trainIdx == match.queryIdx;
    }
    return {asBytes(nearest), asBytes(mutual)};
}

//! CV_32F, but CV_8U for ORB.
Mat descriptorsOf(const Mat& bytes, const std::string& detector)
{
    const double unit = detector == "aliked" ? ALIKED_UNIT : 1;
    const double zero = detector == "aliked" ? ALIKED_ZERO : 0;
    Mat descriptors;
    bytes.convertTo(descriptors, detector == "orb" ? CV_8U : CV_32F, 1 / unit, -zero / unit);
    return descriptors;
}

} // namespace

Case withMatches(Case pair, const std::string& detector)
{
    const std::string key1 = featureKey(pair.path1, detector);
    const std::string key2 = featureKey(pair.path2, detector);
    const Matrices first = cached(key1, 3, [&] { return detect(pair.path1, detector); });
    const Matrices second = cached(key2, 3, [&] { return detect(pair.path2, detector); });
    const Matrices found = cached(key1 + "-to-" + key2, 2, [&] {
        return searchNeighbours(first[1], second[1], detector == "orb");
    });
    pair.detector = detector;
    pair.features = {asRecords<KeyPoint>(first[0]), asRecords<KeyPoint>(second[0]),
                     descriptorsOf(first[1], detector), descriptorsOf(second[1], detector)};
    pair.size1 = Size(first[2].at<int>(0), first[2].at<int>(1));
    pair.size2 = Size(second[2].at<int>(0), second[2].at<int>(1));
    pair.nearest = asRecords<DMatch>(found[0]);

    std::vector<DMatch> passed;
    for (const DMatch& match : pair.nearest)
        if (found[1].at<uchar>(match.queryIdx) && match.distance < PEER_RATIO)
            passed.push_back(match);
    std::stable_sort(passed.begin(), passed.end());
    static_cast<Scene&>(pair) = sceneOf(pair.features, passed, pair);
    return pair;
}

} // namespace svmcv_test
