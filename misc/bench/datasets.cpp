// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "datasets.hpp"

#include "opencv2/core/utils/filesystem.hpp"
#include "opencv2/imgcodecs.hpp"

#include <fstream>
#include <set>
#include <sstream>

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
        if (*end != '\0' && *end != '\r')
            throw std::runtime_error("'" + fields[i] + "' is not a number");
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
        if (sides.total() != 2 || !(sides(0) >= 1 && sides(1) >= 1))
            throw std::runtime_error("expected " + key + "=WxH");
        return Size(cvRound(sides(0)), cvRound(sides(1)));
    };
    const auto matrix = [&](const std::string& key, size_t count) {
        const Mat numbers = parseNumbers(splitAt(',', values[key]));
        if (numbers.empty() && (key == "H" || scene.family != "pose"))
            return Mat();
        if (numbers.total() != count)
            throw std::runtime_error(format("expected %zu numbers in %s=", count, key.c_str()));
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
    if (v.total() != 11 || !(v(10) >= UNDECIDED && v(10) < SHRT_MAX))
        throw std::runtime_error("expected 11 columns, of which the last is a label");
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
        if (scene.count() == 0)
            throw std::runtime_error("no matches could be read");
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

} // namespace

Scene sceneOf(const Features& features, const std::vector<DMatch>& matches, Scene scene)
{
    for (const DMatch& match : matches)
    {
        scene.add(features.keypoints1[match.queryIdx], features.keypoints2[match.trainIdx],
                  UNDECIDED);
        scene.ratios.push_back(match.distance);
    }
    return scene;
}

std::vector<DMatch> withRatios(const std::vector<std::vector<DMatch>>& rows, size_t fewest)
{
    std::vector<DMatch> nearest;
    for (const std::vector<DMatch>& row : rows)
        if (row.size() >= fewest)
            nearest.emplace_back(row[0].queryIdx, row[0].trainIdx, 0,
                                 loweRatio(row[0].distance, row.back().distance));
    return nearest;
}

Scene ratioTested(const Scene& scene)
{
    const float limit = 0.8f;
    Scene tested = selectedIf(scene, [&](int i) { return scene.ratios.at(i) < limit; });
    tested.name = scene.name.substr(0, scene.name.rfind('-')) + "-ratio";
    return tested;
}

bool isScoredByF1(const Scene& scene)
{
    return scene.family != "pose" && scene.family != "unrelated";
}

Names splitAt(char separator, const std::string& text)
{
    Names parts;
    std::istringstream stream(text);
    for (std::string part; std::getline(stream, part, separator);)
        parts.push_back(part);
    return parts;
}

std::vector<Names> readCsv(const std::string& path, size_t columns)
{
    const Names lines = splitAt('\n', readFile(path));
    std::vector<Names> rows;
    for (size_t i = 1; i < lines.size(); ++i)
    {
        rows.push_back(splitAt(',', lines[i]));
        if (rows.back().size() != columns)
            throw std::runtime_error(format("'%s' should have %zu columns", path.c_str(), columns));
    }
    return rows;
}

std::string readFile(const std::string& path)
{
    std::ostringstream bytes;
    if (!(bytes << std::ifstream(path, std::ios::binary).rdbuf()))
        throw std::runtime_error("cannot read '" + path + "'");
    return bytes.str();
}

void writeFile(const std::string& path, const std::string& bytes)
{
    utils::fs::createDirectories(utils::fs::getParent(path));
    std::ofstream file(path, std::ios::binary);
    if (!(file << bytes).flush())
        throw std::runtime_error("cannot write '" + path + "'");
}

Mat readGrey(const std::string& path)
{
    Mat image = imread(path, IMREAD_GRAYSCALE);
    if (image.empty())
        throw std::runtime_error("cannot read the image '" + path + "'");
    return image;
}

Scenes readCorpus(const std::string& folder)
{
    Names paths;
    if (utils::fs::isDirectory(folder))
        utils::fs::glob(folder, "*.csv", paths, true);
    if (paths.empty())
        throw std::runtime_error("'" + folder + "' is not a folder of FAMILY/PAIR.KIND.csv");
    Scenes scenes(paths.size());
    std::transform(paths.begin(), paths.end(), scenes.begin(), readCase);
    return scenes;
}

std::map<std::string, Names> photosByScene(const std::string& folder, const std::string& part)
{
    const std::string root = folder + "/" + part + "/";
    Names paths;
    if (utils::fs::isDirectory(root))
        utils::fs::glob_relative(root, "*.jpg", paths, true);
    if (paths.empty())
        throw std::runtime_error("no photographs in '" + root + "'");
    std::map<std::string, Names> scenes;
    for (const std::string& path : paths)
        scenes[path.substr(0, path.find_first_of("/\\"))].push_back(root + path);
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

bool isSetAside(const std::string& scene)
{
    static const std::set<std::string> scenes = {
        "kermit",    "buddha",   "lund-door",   "boat",      "ANAP-intersection",
        "DFW_shelf", "REW_lawn", "REW_theater", "SPHP-park", "NISwGSP-05_SienaCathedral"};
    return scenes.count(scene) != 0;
}

} // namespace svmcv_test
