// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "bench.hpp"

#include "opencv2/opencv_modules.hpp"
#ifdef HAVE_OPENCV_XFEATURES2D
#include "opencv2/xfeatures2d.hpp"
#endif

namespace svmcv_test {
namespace {

using Filter = Ptr<svmcv::CorrespondenceViewFilter>;

//! One of OpenCV's robust estimators. Each data set's peers have their own thresholds, in pixels.
struct Estimator
{
    std::string name;
    char matrix;
    int method;
    double corpusThreshold, photoThreshold;
};

const std::vector<Estimator> ESTIMATORS = {
    {"magsac-h", 'H', USAC_MAGSAC, 5, 3}, {"magsac-h4", 'H', USAC_MAGSAC, 4, 4},
    {"magsac-f", 'F', USAC_MAGSAC, 3, 1}, {"magsac-e", 'E', USAC_MAGSAC, 1, 1},
    {"ransac-h", 'H', RANSAC, 5, 3},      {"ransac-f", 'F', FM_RANSAC, 3, 1}};

const std::map<std::string, std::string> SHORT_NAMES = {{"sheets", "filter-sheets"},
                                                        {"sheets-points", "points-sheets"},
                                                        {"rigid", "filter-f"},
                                                        {"global", "points-global"}};

const std::map<std::string, int> MODELS = {{"sheets", svmcv::METHOD_SHEETS},
                                           {"global", svmcv::METHOD_GLOBAL},
                                           {"e", svmcv::METHOD_RIGID},
                                           {"f", svmcv::METHOD_RIGID},
                                           {"rigid", svmcv::METHOD_RIGID},
                                           {"h", svmcv::METHOD_HOMOGRAPHY},
                                           {"homography", svmcv::METHOD_HOMOGRAPHY},
                                           {"affine", svmcv::METHOD_AFFINE},
                                           {"similarity", svmcv::METHOD_SIMILARITY}};

void requireKnown(bool known, const std::string& method)
{
    require(known, "no method '" + method + "'; --help lists them");
}

//! An estimator that finds no model keeps nothing.
Result estimate(const Estimator& peer, const Case& input, double threshold)
try
{
    const bool photos = !input.detector.empty();
    if (threshold == 0)
        threshold = photos ? peer.photoThreshold : peer.corpusThreshold;
    Result result;
    if (peer.matrix == 'H' && input.count() >= 4)
        result.H =
            findHomography(input.points1, input.points2, peer.method, threshold, result.mask);
    if (peer.matrix == 'F')
        result.F = findFundamentalMat(input.points1, input.points2, peer.method, threshold,
                                      photos ? 0.999 : 0.99, photos ? 10000 : 1000, result.mask);
    if (peer.matrix == 'E')
    {
        const Matx33d K1 = input.K1, K2 = input.K2;
        const double focal = (K1(0, 0) + K1(1, 1) + K2(0, 0) + K2(1, 1)) / 4;
        result.E = findEssentialMat(normalised(input.points1, K1), normalised(input.points2, K2),
                                    Matx33d::eye(), peer.method, 0.999, threshold / focal, 1000,
                                    result.mask);
    }
    return result.H.empty() && result.F.empty() && result.E.empty() ? Result() : result;
}
catch (const Exception&)
{
    return {}; // Some versions throw on few or degenerate matches.
}

#ifdef HAVE_OPENCV_XFEATURES2D
//! GMS indexes its grid unchecked, so points are moved inside the image.
std::vector<KeyPoint> keypointsWithin(const std::vector<Point2f>& points, Size size)
{
    std::vector<KeyPoint> keypoints(points.size());
    for (size_t i = 0; i < points.size(); ++i)
        keypoints[i].pt = Point2f(std::max(0.f, std::min(points[i].x, size.width - 1.f)),
                                  std::max(0.f, std::min(points[i].y, size.height - 1.f)));
    return keypoints;
}

Call prepareGms(const Scene& scene)
{
    const std::vector<KeyPoint> keypoints1 = keypointsWithin(scene.points1, scene.size1);
    const std::vector<KeyPoint> keypoints2 = keypointsWithin(scene.points2, scene.size2);
    const std::vector<DMatch> matches = scene.matches();
    return [=, &scene] {
        std::vector<DMatch> kept;
        xfeatures2d::matchGMS(scene.size1, scene.size2, keypoints1, keypoints2, matches, kept);
        Result result;
        result.mask.resize(matches.size());
        for (const DMatch& match : kept)
            result.mask[match.queryIdx] = 1;
        return result;
    };
}
#endif

Call prepareRoute(const std::string& route, const Filter& filter, const Case& input)
{
    const Features& features = input.features;
    std::vector<DMatch> found;
    if (route == "points" || (route == "filter" && features.keypoints1.empty()))
        return [filter, &input] { return filter->filter(input.points1, input.points2, noArray()); };
    if (route == "filter")
        return [=, &features, &input]() mutable {
            return filter->filterMatches(features.keypoints1, features.keypoints2, input.nearest,
                                         found);
        };
    if (route == "match")
        return [=, &features] {
            Result result;
            result.views = features.match(*filter, result.matches);
            return result;
        };
    if (route == "images")
    {
        const Mat image1 = readGrey(input.path1), image2 = readGrey(input.path2);
        return [=] { return filter->matchImages(image1, image2); };
    }
    requireKnown(route == "index", route + "-MODEL");
    const auto index1 = svmcv::FeatureIndex::create(features.keypoints1, features.descriptors1);
    const auto index2 = svmcv::FeatureIndex::create(features.keypoints2, features.descriptors2);
    return [=]() mutable { return filter->match(index1, index2, found); };
}

//! @param name ROUTE-MODEL[+STEP...]
Call prepareSvmcv(const std::string& name, const Case& input, double threshold)
{
    const Names steps = splitAt('+', name), words = splitAt('-', name.substr(0, name.find('+')));
    requireKnown(words.size() == 2 && MODELS.count(words[1]) != 0, name);
    const Filter filter = svmcv::CorrespondenceViewFilter::create(MODELS.at(words[1]), threshold);
    if (words[1] == "e")
        filter->setCameras(input.K1, noArray(), input.K2, noArray());
    Call call = prepareRoute(words[0], filter, input);
    for (const std::string& step : Names(steps.begin() + 1, steps.end()))
        if (step == "align")
        {
            const Mat image1 = readGrey(input.path1), image2 = readGrey(input.path2);
            call = [=] { return filter->align(image1, image2, call().views); };
        }
        else
        {
            requireKnown(step == "refine" || step == "seamless", "ROUTE-MODEL+" + step);
            const int mode = step == "refine" ? svmcv::REFINE_SHEETS : svmcv::REFINE_SEAMLESS;
            call = [=] { return call().views->refine(mode); };
        }
    return call;
}

//! Adds the labels, the inliers and the matrices of the views to what a call returned.
Result completed(Result result, const Case& input)
{
    if (!result.views)
    {
        result.labels.assign(result.mask.begin(), result.mask.end());
        result.labels.resize(input.count());
        result.inliers = sceneOf(input.features, result.matches,
                                 selectedIf(input, [&](int i) { return result.labels[i] != 0; }));
        return result;
    }
    result.labels = labelsOf(*result.views);
    result.H = result.views->getHomography();
    result.F = result.views->getFundamentalMat();
    std::vector<Point2d> points1, points2;
    result.views->getPoints(points1, points2);
    result.inliers.points1.assign(points1.begin(), points1.end());
    result.inliers.points2.assign(points2.begin(), points2.end());
    return result;
}

} // namespace

Call prepareMethod(const std::string& name, const Case& input, double threshold)
{
    for (const Estimator& peer : ESTIMATORS)
        if (peer.name == name)
            return [=, &input] { return estimate(peer, input, threshold); };
    for (const SearchPeer& peer : searchPeers())
        if (peer.name == name)
            return [peer, &input] {
                Result result;
                result.matches =
                    peer.search(input.features.descriptors1, input.features.descriptors2);
                return result;
            };
#ifdef HAVE_OPENCV_XFEATURES2D
    if (name == "gms")
        return prepareGms(input);
#endif
    if (name != "none")
        return prepareSvmcv(SHORT_NAMES.count(name) ? SHORT_NAMES.at(name) : name, input,
                            threshold);
    Result all;
    all.mask.assign(input.count(), 1);
    return [all] { return all; };
}

Result runMethod(const std::string& name, const Case& input, double threshold)
{
    return completed(prepareMethod(name, input, threshold)(), input);
}

std::vector<Result> Bench::run(const Names& names, const Case& input,
                               std::vector<double> thresholds) const
{
    thresholds.resize(names.size());
    std::vector<Result> results(names.size());
    std::vector<std::function<void()>> calls(names.size());
    for (size_t i = 0; i < names.size(); ++i)
    {
        const Call call = prepareMethod(names[i], input, thresholds[i]);
        calls[i] = [&results, i, call] { results[i] = call(); };
    }
    const std::vector<double> times = bestTimes(calls);
    for (size_t i = 0; i < names.size(); ++i)
    {
        results[i] = completed(results[i], input);
        results[i].method = names[i];
        results[i].ms = times[i];
    }
    return results;
}

Names corpusMethods()
{
    Names names = {"sheets",   "sheets-points", "rigid",    "global", "magsac-h",
                   "magsac-f", "ransac-h",      "ransac-f", "none"};
#ifdef HAVE_OPENCV_XFEATURES2D
    names.insert(names.end() - 1, "gms");
#endif
    return names;
}

std::string describeMethods()
{
    std::string text =
        "  ROUTE-MODEL[+STEP...], such as match-e+align\n"
        "    ROUTE: filter (filterMatches), points (filter on what the peers get), and on\n"
        "           photographs match, index (match on FeatureIndex) and images (matchImages)\n"
        "    MODEL: sheets, global, e (rigid with cameras), f (without), h, affine, similarity\n"
        "    STEP:  align, refine, seamless\n"
        "  Peers:";
    for (const Estimator& peer : ESTIMATORS)
        text += " " + peer.name;
    for (const SearchPeer& peer : searchPeers())
        text += " " + peer.name;
    text += "\n  On a corpus, by default:";
    for (const std::string& name : corpusMethods())
        text += " " + name;
    return text + "\n";
}

} // namespace svmcv_test
