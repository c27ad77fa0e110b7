// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "datasets.hpp"

#include <cstdio>
#include <random>

namespace svmcv_test {
namespace {

//! One row of numbers. An empty field gives NaN.
Mat1d parseNumbers(const Names& fields)
{
    Mat1d numbers(1, static_cast<int>(fields.size()));
    for (int i = 0; i < static_cast<int>(fields.size()); ++i)
    {
        char* end = nullptr;
        const double number = std::strtod(fields[i].c_str(), &end);
        require(*end == '\0' || *end == '\r', "'" + fields[i] + "' is not a number");
        numbers(i) = fields[i].empty() ? NAN : number;
    }
    return numbers;
}

void parseHeader(const std::string& line, Scene& scene)
{
    std::map<std::string, std::string> values;
    for (const std::string& word : splitAt(' ', line))
        values[word.substr(0, word.find('='))] = word.substr(word.find('=') + 1);
    const auto size = [&](const std::string& key) {
        const Mat1d sides = parseNumbers(splitAt('x', values[key]));
        require(sides.total() == 2 && sides(0) >= 1 && sides(1) >= 1, "expected " + key + "=WxH");
        return Size(cvRound(sides(0)), cvRound(sides(1)));
    };
    const auto matrix = [&](const std::string& key, size_t count) {
        const Mat numbers = parseNumbers(splitAt(',', values[key]));
        if (numbers.empty() && (key == "H" || scene.family != "pose"))
            return Mat();
        require(numbers.total() == count,
                format("expected %zu numbers in %s=", count, key.c_str()));
        return numbers.reshape(1, 3);
    };
    scene.size1 = size("size1");
    scene.size2 = size("size2");
    scene.H = matrix("H", 9);
    scene.K1 = matrix("K1", 9);
    scene.K2 = matrix("K2", 9);
    scene.R = matrix("R", 9);
    scene.t = matrix("t", 3);
}

void parseMatch(const std::string& line, Scene& scene)
{
    const Mat1f v = parseNumbers(splitAt(',', line));
    require(v.total() == 11 && v(10) >= UNDECIDED && v(10) < SHRT_MAX,
            "expected 11 columns, of which the last is a label");
    scene.add(KeyPoint(v(0), v(1), v(4), v(5)), KeyPoint(v(2), v(3), v(6), v(7)), cvRound(v(10)));
    scene.ratios.push_back(v(9));
}

Scene readCase(const std::string& path)
{
    Scene scene;
    const std::string folder = utils::fs::getParent(path);
    scene.family = folder.substr(folder.find_last_of("/\\") + 1);
    scene.name = path.substr(folder.size() + 1, path.rfind('.') - folder.size() - 1);
    int number = 0;
    try
    {
        for (const std::string& line : splitAt('\n', readFile(path)))
            if (++number == 1)
                parseHeader(line, scene);
            else if (number > 2 && !line.empty())
                parseMatch(line, scene);
        require(scene.count() > 0, "no matches could be read");
    }
    catch (const std::runtime_error& error)
    {
        throw std::runtime_error(format("%s:%d: %s", path.c_str(), number, error.what()));
    }
    if (std::isnan(scene.keypoints1[0].size))
        scene.keypoints1 = scene.keypoints2 = std::vector<KeyPoint>();
    if (std::isnan(scene.ratios[0]))
        scene.ratios.clear();
    return scene;
}

//! @param row Two files' names, then H, or both cameras' fx, fy, cx and cy, R and t.
Case pairOf(const std::string& folder, const std::string& scene, const Names& row)
{
    Case pair;
    pair.family = scene;
    pair.name = row[0].substr(0, row[0].rfind('.')) + "-" + row[1].substr(0, row[1].rfind('.'));
    pair.path1 = folder + "/" + scene + "/" + row[0];
    pair.path2 = folder + "/" + scene + "/" + row[1];
    const Mat1d v = parseNumbers(Names(row.begin() + 2, row.end()));
    if (v.total() == 9)
        pair.H = Mat(v).reshape(1, 3);
    else if (!v.empty())
    {
        pair.K1 = Mat(Matx33d(v(0), 0, v(2), 0, v(1), v(3), 0, 0, 1));
        pair.K2 = Mat(Matx33d(v(4), 0, v(6), 0, v(5), v(7), 0, 0, 1));
        pair.R = Mat(Matx33d(&v(8)));
        pair.t = Mat(Matx31d(&v(17)));
    }
    return pair;
}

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
    const std::string bytes = CACHE_FORMAT + readFile(path) + source;
    return detector + format("-%016llx", fnv1a(bytes, 14695981039346656037ULL, 1099511628211ULL));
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
    require(std::rename(draft.c_str(), path.c_str()) == 0, "cannot write '" + path + "'");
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

Scenes readCorpus(const std::string& folder)
{
    Scenes scenes;
    for (const std::string& path : findIn(folder, "*.csv"))
        scenes.push_back(readCase(utils::fs::join(folder, path)));
    require(!scenes.empty(), "'" + folder + "' is not a folder of FAMILY/PAIR.KIND.csv");
    return scenes;
}

std::map<std::string, Names> photosByScene(const std::string& folder, const std::string& part)
{
    const std::string root = folder + "/" + part + "/";
    std::map<std::string, Names> scenes;
    for (const std::string& path : findIn(root, "*.jpg"))
        scenes[path.substr(0, path.find_first_of("/\\"))].push_back(root + path);
    require(!scenes.empty(), "no photographs in '" + root + "'");
    return scenes;
}

std::vector<Case> photoPairs(const std::string& folder, const std::string& part)
{
    const std::string root = folder + "/" + part;
    std::vector<Case> pairs;
    for (const auto& scene : photosByScene(folder, part))
        if (part == "parallax")
            pairs.push_back(pairOf(root, scene.first, {"1.jpg", "2.jpg"}));
        else
            for (const Names& row :
                 readCsv(root + "/" + scene.first + "/pairs.csv", part == "pose" ? 22 : 11))
                pairs.push_back(pairOf(root, scene.first, row));
    return pairs;
}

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
