// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#ifndef OPENCV_SVMCV_BENCH_DATASETS_HPP
#define OPENCV_SVMCV_BENCH_DATASETS_HPP

#include "../../test/support/features.hpp"

#include "opencv2/core/utils/filesystem.hpp"
#include "opencv2/imgcodecs.hpp"
#include "opencv2/imgproc.hpp"

#include <fstream>
#include <map>
#include <set>
#include <sstream>
#include <stdexcept>

// Inputs with ground truth: a corpus, photographs (doc/results.md has the layout), and samples.
//
// A corpus is a folder of FAMILY/PAIR.KIND.csv. Line 1 is "# size1=WxH size2=WxH", then H= or
// K1= K2= R= t= where known, row after row. Line 2 names the columns:
// x1,y1,x2,y2,size1,angle1,size2,angle2,distance,ratio,label. Keypoint columns may be empty.

namespace svmcv_test {

using Names = std::vector<std::string>;
using Scenes = std::vector<Scene>;

inline void require(bool condition, const std::string& message)
{
    if (!condition)
        throw std::runtime_error(message);
}

template <typename Word>
Word fnv1a(const std::string& bytes, Word hash, Word prime)
{
    for (const char byte : bytes)
        hash = (hash ^ static_cast<uchar>(byte)) * prime;
    return hash;
}

/** The input of every method.

The Scene has the ground truth, and the matches that a peer gets. On photographs, its family is the
scene's folder, and its matches are the mutual ones that pass the ratio test, best first.
*/
struct Case : Scene
{
    Case(const Scene& scene = Scene())
        : Scene(scene), features{keypoints1, keypoints2, Mat(), Mat()}, nearest(matches())
    {
    }

    bool isInImage2(const Point2d& p) const
    {
        return p.x >= 0 && p.y >= 0 && p.x <= size2.width - 1 && p.y <= size2.height - 1;
    }

    Features features;                  //!< Only photographs have descriptors.
    std::vector<DMatch> nearest;        //!< Of each keypoint, with Lowe's ratio as the distance.
    std::string path1, path2, detector; //!< Of photographs.
};

//! The given matches, undecided, with their distances as the ratios.
inline Scene sceneOf(const Features& features, const std::vector<DMatch>& matches,
                     Scene scene = Scene())
{
    for (const DMatch& match : matches)
    {
        scene.add(features.keypoints1[match.queryIdx], features.keypoints2[match.trainIdx],
                  UNDECIDED);
        scene.ratios.push_back(match.distance);
    }
    return scene;
}

//! Keeps these features, in this order.
inline void keepRows(const std::vector<int>& rows, std::vector<KeyPoint>& keypoints,
                     Mat& descriptors)
{
    keypoints = pick(keypoints, rows);
    Mat kept;
    for (const int row : rows)
        kept.push_back(descriptors.row(row));
    descriptors = kept;
}

inline float loweRatio(float nearest, float second)
{
    return second > 0 ? std::max(nearest, 0.f) / second : 1;
}

//! The nearest of each row that has so many neighbours, with Lowe's ratio as its distance.
inline std::vector<DMatch> withRatios(const std::vector<std::vector<DMatch>>& rows, size_t fewest)
{
    std::vector<DMatch> nearest;
    for (const std::vector<DMatch>& row : rows)
        if (row.size() >= fewest)
            nearest.emplace_back(row[0].queryIdx, row[0].trainIdx, 0,
                                 loweRatio(row[0].distance, row.back().distance));
    return nearest;
}

//! The matches that pass Lowe's ratio test, as the kind DETECTOR-ratio.
inline Scene ratioTested(const Scene& scene)
{
    const float limit = 0.8f;
    Scene tested = selectedIf(scene, [&](int i) { return scene.ratios.at(i) < limit; });
    tested.name = scene.name.substr(0, scene.name.rfind('-')) + "-ratio";
    return tested;
}

//! All families but pose and unrelated.
inline bool isScoredByF1(const Scene& scene)
{
    return scene.family != "pose" && scene.family != "unrelated";
}

//! The parts of a text between its separators. None if it is empty.
inline Names splitAt(char separator, const std::string& text)
{
    Names parts;
    std::istringstream stream(text);
    for (std::string part; std::getline(stream, part, separator);)
        parts.push_back(part);
    return parts;
}

//! The files and folders of such a name, at any depth, from the folder on. None if it is missing.
inline Names findIn(const std::string& folder, const std::string& pattern)
{
    Names paths;
    if (!folder.empty() && utils::fs::isDirectory(folder))
        utils::fs::glob_relative(folder, pattern, paths, true, true);
    return paths;
}

inline std::string readFile(const std::string& path)
{
    std::ostringstream bytes;
    require(!(bytes << std::ifstream(path, std::ios::binary).rdbuf()).fail(),
            "cannot read '" + path + "'");
    return bytes.str();
}

inline void writeFile(const std::string& path, const std::string& bytes)
{
    utils::fs::createDirectories(utils::fs::getParent(path));
    std::ofstream file(path, std::ios::binary);
    require((file << bytes).flush().good(), "cannot write '" + path + "'");
}

inline Mat readGrey(const std::string& path)
{
    Mat image = imread(path, IMREAD_GRAYSCALE);
    require(!image.empty(), "cannot read the image '" + path + "'");
    return image;
}

//! The rows of a CSV file below its heading. Throws unless each has so many columns.
inline std::vector<Names> readCsv(const std::string& path, size_t columns)
{
    const Names lines = splitAt('\n', readFile(path));
    std::vector<Names> rows;
    for (size_t i = 1; i < lines.size(); ++i)
    {
        rows.push_back(splitAt(',', lines[i]));
        require(rows.back().size() == columns,
                format("'%s' should have %zu columns", path.c_str(), columns));
    }
    return rows;
}

//! Throws on a malformed file, with its name and line.
Scenes readCorpus(const std::string& folder);

//! The photographs of each scene in one part of the folder, such as "panoramas".
std::map<std::string, Names> photosByScene(const std::string& folder, const std::string& part);

//! The pairs of the part "pose", "planes" or "parallax", still without features.
std::vector<Case> photoPairs(const std::string& folder, const std::string& part);

//! Whether a scene is among the quarter that nothing is tuned on.
inline bool isSetAside(const std::string& scene)
{
    static const std::set<std::string> scenes = {
        "kermit",    "buddha",   "lund-door",   "boat",      "ANAP-intersection",
        "DFW_shelf", "REW_lawn", "REW_theater", "SPHP-park", "NISwGSP-05_SienaCathedral"};
    return scenes.count(scene) != 0;
}

//! Adds the features of "sift", "orb" or, in pose/, "aliked", and their matches. Both are cached
//! under $SVMCV_CACHE (~/.cache/svmcv), by the images' content.
Case withMatches(Case pair, const std::string& detector);

//! What stands in for a corpus: about 120 cases on the sample images, which take a minute or so,
//! and standard scenes from easy to hard.
Scenes sampleScenes();

} // namespace svmcv_test

#endif
