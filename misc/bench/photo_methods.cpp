// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "photo_methods.hpp"

#include "search_peers.hpp"

#include "../../test/support/modules.hpp"

#include <map>
#include <stdexcept>

namespace svmcv_test {
namespace {

using Views = Ptr<svmcv::CorrespondenceViews>;
using Filter = Ptr<svmcv::CorrespondenceViewFilter>;

//! A peer fills in its matrix, and the mask of the matches.
using Estimator = std::function<void(const ImagePair&, const PointMatches&, Answer&, Mat& mask)>;

std::runtime_error unknownMethod(const std::string& name)
{
    return std::runtime_error("no method '" + name + "' on photographs; --help lists them");
}

Estimator homographyPeer(int method, double threshold)
{
    return [=](const ImagePair&, const PointMatches& matches, Answer& answer, Mat& mask) {
        if (matches.points1.size() >= 4)
            answer.H = findHomography(matches.points1, matches.points2, method, threshold, mask);
    };
}

std::map<std::string, Estimator> estimatorPeers()
{
    return {{"magsac-e", [](const ImagePair& pair, const PointMatches& matches, Answer& answer,
                            Mat& mask) { answer.E = magsacEssential(pair, matches, mask); }},
            {"magsac-f", [](const ImagePair&, const PointMatches& matches, Answer& answer,
                            Mat& mask) { answer.F = magsacFundamental(matches, mask); }},
            {"magsac-h", homographyPeer(USAC_MAGSAC, 3)},
            {"magsac-h4", homographyPeer(USAC_MAGSAC, 4)},
            {"ransac-h", homographyPeer(RANSAC, 3)}};
}

Answer runEstimator(const Bench& bench, const Estimator& estimate, const PhotoCase& input)
{
    const std::vector<DMatch> matches = input.matched.ratioTested();
    const PointMatches points = input.matched.pointsOf(matches);
    Answer answer;
    Mat mask;
    answer.ms = bench.bestTimes({[&] { estimate(input.pair, points, answer, mask); }})[0];
    std::vector<DMatch> kept;
    for (int i = 0; i < static_cast<int>(mask.total()); ++i)
        if (mask.at<uchar>(i))
            kept.push_back(matches[i]);
    answer.kept = input.matched.pointsOf(kept);
    return answer;
}

Answer runSearch(const Bench& bench, const SearchPeer& peer, const MatchedPair& matched)
{
    std::vector<DMatch> nearest;
    Answer answer;
    answer.ms = bench.bestTimes({[&] {
        nearest = peer.search(matched.features1.descriptors, matched.features2.descriptors);
    }})[0];
    answer.kept = matched.pointsOf(nearest);
    return answer;
}

Filter filterFor(const std::string& model, const ImagePair& pair)
{
    const std::map<std::string, int> methods = {{"sheets", svmcv::METHOD_SHEETS},
                                                {"global", svmcv::METHOD_GLOBAL},
                                                {"e", svmcv::METHOD_RIGID},
                                                {"f", svmcv::METHOD_RIGID},
                                                {"h", svmcv::METHOD_HOMOGRAPHY},
                                                {"affine", svmcv::METHOD_AFFINE},
                                                {"similarity", svmcv::METHOD_SIMILARITY}};
    if (methods.count(model) == 0)
        throw unknownMethod("ROUTE-" + model);
    Filter filter = svmcv::CorrespondenceViewFilter::create(methods.at(model));
    if (model == "e")
        filter->setCameras(pair.K1, noArray(), pair.K2, noArray());
    return filter;
}

//! What the returned call needs is prepared here, and so is not timed.
std::function<Views()> routeFor(const std::string& route, const Filter& filter,
                                const MatchedPair& matched)
{
    const ImageFeatures *const one = &matched.features1, *const two = &matched.features2;
    const std::vector<DMatch>* const nearest = &matched.nearest;
    std::vector<DMatch> found;
    if (route == "filter")
        return [=]() mutable {
            return filter->filterMatches(one->keypoints, two->keypoints, *nearest, found);
        };
    if (route == "match")
        return [=]() mutable {
            return filter->match(one->keypoints, one->descriptors, two->keypoints, two->descriptors,
                                 found);
        };
    if (route == "index")
    {
        const auto index1 = svmcv::FeatureIndex::create(one->keypoints, one->descriptors);
        const auto index2 = svmcv::FeatureIndex::create(two->keypoints, two->descriptors);
        return [=]() mutable { return filter->match(index1, index2, found); };
    }
    if (route != "points")
        throw unknownMethod(route + "-MODEL");
    const PointMatches points = matched.pointsOf(matched.ratioTested());
    return [=] { return filter->filter(points.points1, points.points2, noArray()); };
}

std::function<Views(const Views&)> stepFor(const std::string& step, const Filter& filter,
                                           const ImagePair& pair)
{
    if (step == "refine")
        return [](const Views& views) { return views->refine(); };
    if (step == "seamless")
        return [](const Views& views) { return views->refine(svmcv::REFINE_SEAMLESS); };
    if (step != "align")
        throw unknownMethod("ROUTE-MODEL+" + step);
    const Mat image1 = readGrey(pair.path1), image2 = readGrey(pair.path2);
    return [=](const Views& views) { return filter->align(image1, image2, views); };
}

Answer answerOf(const Views& views)
{
    Answer answer;
    answer.views = views;
    answer.H = views->getHomography();
    answer.F = views->getFundamentalMat();
    answer.pose = {views->getRotation(), views->getTranslation()};
    Mat points1, points2;
    views->getPoints(points1, points2);
    if (!points1.empty())
    {
        points1.convertTo(answer.kept.points1, CV_32F);
        points2.convertTo(answer.kept.points2, CV_32F);
    }
    return answer;
}

Answer runSvmcv(const Bench& bench, const std::string& name, const PhotoCase& input)
{
    const Names words = splitAt('+', name);
    const Names routeAndModel = words.empty() ? words : splitAt('-', words[0]);
    if (routeAndModel.size() != 2)
        throw unknownMethod(name);
    const Filter filter = filterFor(routeAndModel[1], input.pair);
    const std::function<Views()> route = routeFor(routeAndModel[0], filter, input.matched);
    std::vector<std::function<Views(const Views&)>> steps;
    for (size_t i = 1; i < words.size(); ++i)
        steps.push_back(stepFor(words[i], filter, input.pair));

    Views views;
    const double ms = bench.bestTimes({[&] {
        views = route();
        for (const auto& step : steps)
            views = step(views);
    }})[0];
    Answer answer = answerOf(views);
    answer.ms = ms;
    return answer;
}

} // namespace

PoseEstimate Answer::poseFor(const ImagePair& pair) const
{
    if (!pose.R.empty())
        return pose;
    return E.empty() ? poseOfFundamental(pair, F, kept) : poseOfEssential(pair, E, kept);
}

Answer runPhotoMethod(const Bench& bench, const std::string& name, const PhotoCase& input)
{
    const std::map<std::string, Estimator> estimators = estimatorPeers();
    if (estimators.count(name) != 0)
        return runEstimator(bench, estimators.at(name), input);
    for (const SearchPeer& peer : searchPeers())
        if (peer.name == name)
            return runSearch(bench, peer, input.matched);
    return runSvmcv(bench, name, input);
}

std::string describePhotoMethods()
{
    std::string text =
        "  ROUTE-MODEL[+STEP...], such as match-e+align\n"
        "    ROUTE: filter (filterMatches on nearest neighbours), points (filter on what the "
        "peers\n"
        "           get), match, index (match on FeatureIndex)\n"
        "    MODEL: sheets, global, e (rigid with cameras), f (without), h, affine, similarity\n"
        "    STEP:  align, refine, seamless\n"
        "  Peers:";
    for (const auto& peer : estimatorPeers())
        text += " " + peer.first;
    for (const SearchPeer& peer : searchPeers())
        text += " " + peer.name;
    return text + "\n";
}

} // namespace svmcv_test
