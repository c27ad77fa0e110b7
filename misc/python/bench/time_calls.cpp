// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// The C++ column of time_calls.py. Loads the scene that it wrote, then times each call that is
// named on standard input, and answers in milliseconds of CPU time.

#include "opencv2/svmcv.hpp"

#include <ctime>
#include <functional>
#include <iostream>
#include <map>

using namespace cv;
using namespace cv::svmcv;

namespace {

std::vector<KeyPoint> keypointsOf(const Mat1f& rows)
{
    std::vector<KeyPoint> keypoints(rows.rows);
    for (int i = 0; i < rows.rows; i++)
        keypoints[i] = KeyPoint(rows(i, 0), rows(i, 1), rows(i, 2), rows(i, 3));
    return keypoints;
}

//! As best_ms of time_calls.py.
double bestMs(const std::function<void()>& call, double budgetMs)
{
    double best = DBL_MAX;
    int repeats = 1;
    for (double total = 0; total < budgetMs;)
    {
        const std::clock_t start = std::clock();
        for (int k = 0; k < repeats; k++)
            call();
        const double elapsed = 1e3 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
        total += elapsed;
        if (elapsed < budgetMs / 30)
            repeats *= 2;
        else
            best = std::min(best, elapsed / repeats);
    }
    return best;
}

} // namespace

int main(int argc, char** argv)
{
    CV_Assert(argc == 3);
    setNumThreads(1);
    const FileStorage scene(argv[1], FileStorage::READ);
    const std::string saved = argv[2];
    const Mat rows1 = scene["rows1"].mat(), rows2 = scene["rows2"].mat();
    const Mat descriptors1 = scene["descriptors1"].mat(),
              descriptors2 = scene["descriptors2"].mat();
    const Mat src = rows1.colRange(0, 2).clone(), dst = rows2.colRange(0, 2).clone();
    const std::vector<KeyPoint> keypoints1 = keypointsOf(rows1), keypoints2 = keypointsOf(rows2);
    std::vector<DMatch> matches;
    std::vector<std::vector<DMatch>> knn;
    for (int i = 0; i < src.rows; i++)
    {
        matches.emplace_back(i, i, 1.f);
        knn.push_back({matches.back(), DMatch(i, (i + 1) % src.rows, 2.f)});
    }
    const Mat plane = scene["plane"].mat(), depth = scene["depth"].mat();
    const Mat camera = scene["camera"].mat();
    const Mat image1 = scene["image1"].mat(), image2 = scene["image2"].mat();
    const Mat part1 = scene["part1"].mat(), part2 = scene["part2"].mat();
    const Mat mask = scene["mask"].mat(), turned = scene["turned"].mat();
    const Mat shifted = scene["shifted"].mat();
    const auto detector = ChannelFeatures::create();
    std::vector<KeyPoint> blobs;
    detector->detect(part1, blobs);
    const auto filter = CorrespondenceViewFilter::create();
    const auto views = findCorrespondenceViews(src, dst);
    const auto pose = findRelativePose(src, depth, camera, noArray(), camera, noArray());
    const auto seamless = views->refine(REFINE_SEAMLESS);
    const auto index1 = FeatureIndex::create(keypoints1, descriptors1);
    const auto index2 = FeatureIndex::create(keypoints2, descriptors2);

    // Each pass starts with empty outputs, as in Python.
    Mat out, valid;
    std::vector<DMatch> kept;
    std::vector<KeyPoint> features;
    std::vector<Mat> rotations, translations;
    const std::map<std::string, std::function<void()>> calls = {
        {"findCorrespondenceViews",
         [&] { findCorrespondenceViews(src, dst, METHOD_SHEETS, 0, out); }},
        {"METHOD_GLOBAL", [&] { findCorrespondenceViews(src, dst, METHOD_GLOBAL, 0, out); }},
        {"METHOD_RIGID", [&] { findCorrespondenceViews(src, depth, METHOD_RIGID, 0, out); }},
        {"METHOD_HOMOGRAPHY",
         [&] { findCorrespondenceViews(src, plane, METHOD_HOMOGRAPHY, 0, out); }},
        {"METHOD_AFFINE", [&] { findCorrespondenceViews(src, plane, METHOD_AFFINE, 0, out); }},
        {"METHOD_SIMILARITY",
         [&] { findCorrespondenceViews(src, plane, METHOD_SIMILARITY, 0, out); }},
        {"METHOD_EUCLIDEAN",
         [&] { findCorrespondenceViews(src, turned, METHOD_EUCLIDEAN, 0, out); }},
        {"METHOD_TRANSLATION",
         [&] { findCorrespondenceViews(src, shifted, METHOD_TRANSLATION, 0, out); }},
        {"findRelativePose",
         [&] { findRelativePose(src, depth, camera, noArray(), camera, noArray(), 0, out); }},
        {"setCameras",
         [&] {
             CorrespondenceViewFilter::create()->setCameras(camera, noArray(), camera, noArray());
         }},
        {"filterMatches", [&] { filter->filterMatches(keypoints1, keypoints2, matches, kept); }},
        {"filterKnnMatches", [&] { filter->filterKnnMatches(keypoints1, keypoints2, knn, kept); }},
        {"match", [&] { filter->match(keypoints1, descriptors1, keypoints2, descriptors2, kept); }},
        {"FeatureIndex.create", [&] { FeatureIndex::create(keypoints1, descriptors1); }},
        {"getFeatures", [&] { index1->getFeatures(features, out); }},
        {"match of indexes", [&] { filter->match(index1, index2, kept); }},
        {"align", [&] { filter->align(image1, image2, views); }},
        {"align with masks", [&] { filter->align(image1, image2, views, mask, mask); }},
        {"matchImages", [&] { matchImages(part1, part2); }},
        {"detectAndCompute", [&] { detector->detectAndCompute(part1, noArray(), features, out); }},
        {"compute", [&] { detector->compute(part1, blobs, out); }},
        {"isAligned", [&] { views->isAligned(); }},
        {"getPoseCovariance", [&] { pose->getPoseCovariance(); }},
        {"getRotation", [&] { pose->getRotation(); }},
        {"getPoses", [&] { pose->getPoses(rotations, translations); }},
        {"getPoints", [&] { views->getPoints(out, valid); }},
        {"getLabels", [&] { views->getLabels(out); }},
        {"getSheet", [&] { views->getSheet(1); }},
        {"getOutline", [&] { views->getOutline(out); }},
        {"computeResiduals", [&] { views->computeResiduals(src, dst, out); }},
        {"computeDeviations", [&] { views->computeDeviations(src, out); }},
        {"transform", [&] { views->transform(src, out, valid); }},
        {"inverse", [&] { views->inverse(); }},
        {"refine", [&] { views->refine(); }},
        {"buildMap", [&] { views->buildMap(Size(1920, 1080), out, valid); }},
        {"REFINE_SEAMLESS", [&] { views->refine(REFINE_SEAMLESS); }},
        {"buildMap of a seamless area",
         [&] { seamless->buildMap(Rect(-200, -100, 1920, 1080), out, valid); }},
        {"save", [&] { views->save(saved); }},
        {"load", [&] { CorrespondenceViews::load(saved); }}};

    std::string name;
    double budgetMs = 0;
    while (std::getline(std::cin >> budgetMs >> std::ws, name))
    {
        const std::function<void()>& call = calls.at(name);
        const auto pass = [&] {
            call();
            out = valid = Mat();
            kept = std::vector<DMatch>();
            features = std::vector<KeyPoint>();
            rotations = translations = std::vector<Mat>();
        };
        std::cout << bestMs(pass, budgetMs) << std::endl;
    }
}
