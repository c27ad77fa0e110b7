// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "photo_data.hpp"

#include "../../test/support/modules.hpp"

#include "opencv2/core/hal/intrin.hpp"
#include "opencv2/core/utils/filesystem.hpp"
#include "opencv2/imgcodecs.hpp"

#include <algorithm>
#include <climits>
#include <cstdio>
#include <fstream>
#include <random>
#include <set>
#include <sstream>
#include <stdexcept>

namespace svmcv_test {
namespace {

using namespace cv;
using Row = std::vector<std::string>;

//! Part of every key. Raise it when the detectors' settings or the files' layout change.
const char* const CACHE_FORMAT = "1";

//! An ALIKED descriptor is stored as ALIKED_ZERO + ALIKED_UNIT * value.
const double ALIKED_ZERO = 128, ALIKED_UNIT = 127;

std::string bytesOf(const std::string& path)
{
    std::ifstream file(path, std::ios::binary);
    std::ostringstream bytes;
    if (!(bytes << file.rdbuf()))
        throw std::runtime_error("cannot read '" + path + "'");
    return bytes.str();
}

//! The rows of a CSV file below its heading.
std::vector<Row> rowsOf(const std::string& path, size_t columns)
{
    std::istringstream text(bytesOf(path));
    std::vector<Row> rows;
    std::string line;
    for (std::getline(text, line); std::getline(text, line);)
    {
        std::istringstream cells(line);
        rows.emplace_back();
        for (std::string cell; std::getline(cells, cell, ',');)
            rows.back().push_back(cell);
        if (rows.back().size() != columns)
            throw std::runtime_error(
                format("'%s' should have %d columns", path.c_str(), static_cast<int>(columns)));
    }
    return rows;
}

template <typename Matrix>
Matrix numbersAt(const Row& row, size_t first)
{
    Matrix numbers;
    for (double& number : numbers.val)
        number = std::stod(row[first++]);
    return numbers;
}

Matx33d cameraAt(const Row& row, size_t first)
{
    const Vec4d k = numbersAt<Vec4d>(row, first);
    return {k[0], 0, k[2], 0, k[1], k[3], 0, 0, 1};
}

std::string withoutExtension(const std::string& path)
{
    return path.substr(0, path.rfind('.'));
}

//! The names of the folders in one part, sorted.
std::set<std::string> scenesIn(const std::string& part)
{
    std::vector<String> paths;
    if (utils::fs::isDirectory(part))
        utils::fs::glob_relative(part, "*.jpg", paths, true);
    std::set<std::string> scenes;
    for (const std::string& path : paths)
        scenes.insert(path.substr(0, path.find_first_of("/\\")));
    if (scenes.empty())
        throw std::runtime_error("no photographs in '" + part + "'");
    return scenes;
}

ImagePair pairOf(const std::string& part, const std::string& scene, const Row& files)
{
    ImagePair pair;
    pair.scene = scene;
    pair.name = withoutExtension(files[0]) + "-" + withoutExtension(files[1]);
    pair.path1 = part + "/" + scene + "/" + files[0];
    pair.path2 = part + "/" + scene + "/" + files[1];
    return pair;
}

//! The 64-bit FNV-1a hash, in hexadecimal.
std::string hashOf(const std::string& bytes)
{
    unsigned long long hash = 14695981039346656037ULL;
    for (const char byte : bytes)
        hash = (hash ^ static_cast<uchar>(byte)) * 1099511628211ULL;
    return format("%016llx", hash);
}

//! Names an image's features by everything that they follow from.
std::string featureKey(const std::string& imagePath, const std::string& detector)
{
    std::string source = CACHE_FORMAT + bytesOf(imagePath);
    if (detector == "aliked")
        for (const char* ending : {".aliked.csv", ".aliked.png"})
            source += bytesOf(withoutExtension(imagePath) + ending);
    else if (detector == "sift" || detector == "orb")
        source += CV_VERSION;
    else
        throw std::runtime_error("no detector '" + detector + "': expected sift, orb or aliked");
    return detector + "-" + hashOf(source);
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

// A cache file is a list of matrices: rows, columns and type as 32-bit integers, then the elements.

std::streamsize sizeInBytes(const Mat& matrix)
{
    return static_cast<std::streamsize>(matrix.total() * matrix.elemSize());
}

std::vector<Mat> readMatrices(const std::string& path)
{
    std::ifstream file(path, std::ios::binary);
    std::vector<Mat> matrices;
    for (int shape[3]; file.read(reinterpret_cast<char*>(shape), sizeof(shape));)
    {
        matrices.emplace_back(shape[0], shape[1], shape[2]);
        if (!file.read(reinterpret_cast<char*>(matrices.back().data), sizeInBytes(matrices.back())))
            return {};
    }
    return matrices;
}

//! The file appears whole or not at all, as several runs may share the cache.
void writeMatrices(const std::string& path, const std::vector<Mat>& matrices)
{
    const std::string draft = path + format(".%08x", std::random_device()());
    std::ofstream file(draft, std::ios::binary);
    for (const Mat& matrix : matrices)
    {
        const int shape[] = {matrix.rows, matrix.cols, matrix.type()};
        file.write(reinterpret_cast<const char*>(shape), sizeof(shape));
        file.write(reinterpret_cast<const char*>(matrix.data), sizeInBytes(matrix));
    }
    file.close();
    if (!file || std::rename(draft.c_str(), path.c_str()) != 0)
        throw std::runtime_error("cannot write '" + path + "'");
}

template <typename Compute>
std::vector<Mat> cached(const std::string& key, size_t count, Compute compute)
{
    const std::string path = cacheFolder() + "/" + key;
    std::vector<Mat> matrices = readMatrices(path);
    if (matrices.size() != count)
    {
        matrices = compute();
        utils::fs::createDirectories(cacheFolder());
        writeMatrices(path, matrices);
    }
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
std::vector<Mat> detect(const std::string& imagePath, const std::string& detector)
{
    const Mat image = readGrey(imagePath);
    std::vector<KeyPoint> keypoints;
    Mat descriptors, bytes;
    if (detector == "sift")
        SIFT::create(4000, 3, 0.02)->detectAndCompute(image, noArray(), keypoints, descriptors);
    else if (detector == "orb")
        ORB::create(4000)->detectAndCompute(image, noArray(), keypoints, descriptors);
    else
    {
        for (const Row& row : rowsOf(withoutExtension(imagePath) + ".aliked.csv", 2))
            keypoints.emplace_back(std::stof(row[0]), std::stof(row[1]), 1.f);
        descriptors = readGrey(withoutExtension(imagePath) + ".aliked.png");
    }
    CV_Assert(static_cast<size_t>(descriptors.rows) == keypoints.size());
    descriptors.convertTo(bytes, CV_8U);
    return {asBytes(keypoints), bytes, Mat(Vec2i(image.cols, image.rows), true)};
}

std::vector<Mat> storedFeatures(const std::string& key, const std::string& imagePath,
                                const std::string& detector)
{
    return cached(key, 3, [&] { return detect(imagePath, detector); });
}

ImageFeatures featuresOf(const std::vector<Mat>& stored, const std::string& detector)
{
    ImageFeatures features;
    features.keypoints = asRecords<KeyPoint>(stored[0]);
    if (detector == "orb")
        features.descriptors = stored[1];
    else if (detector == "sift")
        stored[1].convertTo(features.descriptors, CV_32F);
    else
        stored[1].convertTo(features.descriptors, CV_32F, 1 / ALIKED_UNIT,
                            -ALIKED_ZERO / ALIKED_UNIT);
    features.imageSize = Size(stored[2].at<int>(0), stored[2].at<int>(1));
    return features;
}

//! Exact squared distances between rows of bytes, several times sooner than by batchDistance().
Mat1i squaredDistances(const Mat& bytes1, const Mat& bytes2)
{
    const int lanes = 8;
    CV_Assert(bytes1.cols == bytes2.cols && bytes1.cols % lanes == 0);
    const Mat1s rows1 = bytes1, rows2 = bytes2;
    Mat1i distances(rows1.rows, rows2.rows);
    for (int i = 0; i < rows1.rows; ++i)
        for (int j = 0; j < rows2.rows; ++j)
        {
            v_int32x4 sum = v_setzero_s32();
            for (int k = 0; k < rows1.cols; k += lanes)
            {
                const v_int16x8 step = v_sub_wrap(v_load(rows1[i] + k), v_load(rows2[j] + k));
                sum = v_dotprod(step, step, sum);
            }
            distances(i, j) = v_reduce_sum(sum);
        }
    return distances;
}

//! The nearest neighbours, and which of them are mutual.
std::vector<Mat> searchNeighbours(const Mat& bytes1, const Mat& bytes2, bool hamming)
{
    Mat1i distances;
    if (bytes1.rows == 0 || bytes2.rows < 2)
        return {Mat(), Mat()};
    if (hamming)
        batchDistance(bytes1, bytes2, distances, CV_32S, noArray(), NORM_HAMMING);
    else
        distances = squaredDistances(bytes1, bytes2);

    std::vector<DMatch> nearest;
    std::vector<int> leastOfColumn(distances.cols, INT_MAX), nearestRow(distances.cols);
    for (int i = 0; i < distances.rows; ++i)
    {
        int best = INT_MAX, second = INT_MAX, column = 0;
        for (int j = 0; j < distances.cols; ++j)
        {
            const int distance = distances(i, j);
            if (distance < leastOfColumn[j])
            {
                leastOfColumn[j] = distance;
                nearestRow[j] = i;
            }
            if (distance >= second)
                continue;
            second = std::max(best, distance);
            column = distance < best ? j : column;
            best = std::min(best, distance);
        }
        const float ratio = second > 0 ? static_cast<float>(best) / static_cast<float>(second) : 1;
        nearest.emplace_back(i, column, 0, hamming ? ratio : std::sqrt(ratio));
    }
    std::vector<uchar> mutual(nearest.size());
    for (const DMatch& match : nearest)
        mutual[match.queryIdx] = nearestRow[match.trainIdx] == match.queryIdx;
    return {asBytes(nearest), asBytes(mutual)};
}

} // namespace

bool isPhotoFolder(const std::string& folder)
{
    std::vector<String> paths;
    if (!folder.empty() && utils::fs::isDirectory(folder))
        glob(folder + "/*.jpg", paths, true);
    return !paths.empty();
}

std::vector<ImagePair> posePairs(const std::string& folder)
{
    const std::string part = folder + "/pose";
    std::vector<ImagePair> pairs;
    for (const std::string& scene : scenesIn(part))
        for (const Row& row : rowsOf(utils::fs::join(part, scene + "/pairs.csv"), 22))
        {
            ImagePair pair = pairOf(part, scene, row);
            pair.K1 = cameraAt(row, 2);
            pair.K2 = cameraAt(row, 6);
            pair.R = numbersAt<Matx33d>(row, 10);
            pair.t = numbersAt<Vec3d>(row, 19);
            pairs.push_back(pair);
        }
    return pairs;
}

std::vector<ImagePair> planePairs(const std::string& folder)
{
    const std::string part = folder + "/planes";
    std::vector<ImagePair> pairs;
    for (const std::string& scene : scenesIn(part))
        for (const Row& row : rowsOf(utils::fs::join(part, scene + "/pairs.csv"), 11))
        {
            pairs.push_back(pairOf(part, scene, row));
            pairs.back().H = numbersAt<Matx33d>(row, 2);
        }
    return pairs;
}

std::vector<ImagePair> parallaxPairs(const std::string& folder)
{
    const std::string part = folder + "/parallax";
    std::vector<ImagePair> pairs;
    for (const std::string& scene : scenesIn(part))
        pairs.push_back(pairOf(part, scene, {"1.jpg", "2.jpg"}));
    return pairs;
}

std::vector<ImageSet> panoramaSets(const std::string& folder)
{
    const std::string part = folder + "/panoramas";
    std::vector<ImageSet> sets;
    for (const std::string& scene : scenesIn(part))
    {
        sets.push_back({scene, {}});
        glob(utils::fs::join(part, scene + "/*.jpg"), sets.back().paths);
    }
    return sets;
}

std::vector<ImagePair> unrelatedPairs(const std::string& folder)
{
    std::vector<ImagePair> firsts, pairs;
    for (const ImagePair& pair : posePairs(folder))
        if (firsts.empty() || firsts.back().scene != pair.scene)
            firsts.push_back(pair);
    for (const ImagePair& one : firsts)
        for (const ImagePair& other : firsts)
            if (one.scene != other.scene)
            {
                pairs.push_back(one);
                pairs.back().name = "with-" + other.scene;
                pairs.back().path2 = other.path2;
                pairs.back().K2 = other.K2;
            }
    return pairs;
}

bool isSetAside(const std::string& scene)
{
    static const std::set<std::string> scenes = {
        "kermit",    "buddha",   "lund-door",   "boat",      "ANAP-intersection",
        "DFW_shelf", "REW_lawn", "REW_theater", "SPHP-park", "NISwGSP-05_SienaCathedral"};
    return scenes.count(scene) != 0;
}

Mat readGrey(const std::string& path)
{
    Mat image = imread(path, IMREAD_GRAYSCALE);
    if (image.empty())
        throw std::runtime_error("cannot read the image '" + path + "'");
    return image;
}

ImageFeatures loadFeatures(const std::string& imagePath, const std::string& detector)
{
    return featuresOf(storedFeatures(featureKey(imagePath, detector), imagePath, detector),
                      detector);
}

MatchedPair loadMatches(const ImagePair& pair, const std::string& detector)
{
    const std::string key1 = featureKey(pair.path1, detector);
    const std::string key2 = featureKey(pair.path2, detector);
    const std::vector<Mat> stored1 = storedFeatures(key1, pair.path1, detector);
    const std::vector<Mat> stored2 = storedFeatures(key2, pair.path2, detector);
    const std::vector<Mat> found = cached(key1 + "-to-" + key2, 2, [&] {
        return searchNeighbours(stored1[1], stored2[1], detector == "orb");
    });
    return {featuresOf(stored1, detector), featuresOf(stored2, detector),
            asRecords<DMatch>(found[0]), asRecords<uchar>(found[1])};
}

std::vector<DMatch> MatchedPair::ratioTested(float limit) const
{
    std::vector<DMatch> matches;
    for (size_t i = 0; i < nearest.size(); ++i)
        if (mutual[i] && nearest[i].distance < limit)
            matches.push_back(nearest[i]);
    std::stable_sort(matches.begin(), matches.end());
    return matches;
}

PointMatches MatchedPair::pointsOf(const std::vector<DMatch>& matches) const
{
    PointMatches points;
    for (const DMatch& match : matches)
    {
        points.points1.push_back(features1.keypoints[match.queryIdx].pt);
        points.points2.push_back(features2.keypoints[match.trainIdx].pt);
    }
    return points;
}

} // namespace svmcv_test
