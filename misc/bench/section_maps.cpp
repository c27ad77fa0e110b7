// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "bench.hpp"

#include "../../test/support/map_scenes.hpp"
#include "photos.hpp"

#include "opencv2/imgproc.hpp"
#include "opencv2/video.hpp"
#include "opencv2/videoio.hpp"

namespace svmcv_test {
namespace {

Mat findMap(int method, const Scene& scene)
{
    return svmcv::findCorrespondenceViews(scene.points1, scene.points2, method)->getHomography();
}

Table tableOfErrors()
{
    Table table{"maps",
                "Mean error in px, at most 10, of the matrix methods and of OpenCV's counterparts",
                {{"matches", "wrong, %", "homography", "findHomography", "affine",
                  "estimateAffine2D", "similarity", "estimateAffinePartial2D"}}};
    for (const int count : {4, 6, 10, 20, 50, 200, 2000, 100000})
        for (const int wrong : {0, 50, 90})
        {
            if (count * (100 - wrong) < 400)
                continue;
            Cells row = {std::to_string(count), std::to_string(wrong)};
            for (const int method : MATRIX_METHODS)
            {
                std::vector<double> own, theirs;
                for (int seed = 0; seed < (count > 2000 ? 3 : SEEDS); ++seed)
                {
                    const Scene scene = mapScene(method, seed, count, 1 - wrong / 100.);
                    own.push_back(mapError(findMap(method, scene), scene.H, scene.size1));
                    theirs.push_back(mapError(openCvMap(method, scene), scene.H, scene.size1));
                }
                row.insert(row.end(),
                           {format("%.3f", meanOf(own)), format("%.3f", meanOf(theirs))});
            }
            table.rows.push_back(row);
        }
    return table;
}

Scene tracksOf(const Mat& first, const Mat& second)
{
    Scene all;
    std::vector<uchar> tracked;
    goodFeaturesToTrack(first, all.points1, 1000, 0.01, 5);
    calcOpticalFlowPyrLK(first, second, all.points1, all.points2, tracked, noArray());
    return selectedIf(all, [&](int i) { return tracked[i] != 0; });
}

Scene orbMatchesOf(const Mat& first, const Mat& second)
{
    std::vector<KeyPoint> keypoints1, keypoints2;
    Mat descriptors1, descriptors2;
    ORB::create(1000)->detectAndCompute(first, noArray(), keypoints1, descriptors1);
    ORB::create(1000)->detectAndCompute(second, noArray(), keypoints2, descriptors2);
    std::vector<DMatch> matches;
    BFMatcher(NORM_HAMMING).match(descriptors1, descriptors2, matches);
    Scene scene;
    for (const DMatch& match : matches)
    {
        scene.add(keypoints1[match.queryIdx], keypoints2[match.trainIdx], UNDECIDED);
        scene.ratios.push_back(match.distance);
    }
    return scene;
}

//! How far a map moves the corners of an image.
double largestMove(const Mat& map, Size size)
{
    double largest = map.empty() ? FAILED_MAP : 0;
    for (const Point2d& corner : cornersOf(frameOf(size)))
        largest =
            map.empty() ? largest : std::max(largest, norm(project(Matx33d(map), corner) - corner));
    return largest;
}

void runStill(Bench& bench)
{
    VideoCapture video(samplePath("vtest.avi"));
    const auto filter = svmcv::CorrespondenceViewFilter::create(svmcv::METHOD_SIMILARITY);
    std::vector<double> moves[2][2];
    Mat colour, first, second;
    for (; video.read(colour); swap(first, second))
    {
        cvtColor(colour, second, COLOR_BGR2GRAY);
        for (int orb = 0; orb < 2 && !first.empty(); ++orb)
        {
            const Scene scene = orb ? orbMatchesOf(first, second) : tracksOf(first, second);
            moves[orb][0].push_back(largestMove(
                runFilter(scene, orb ? BY_MATCHES : BY_POINTS, filter).views->getHomography(),
                first.size()));
            moves[orb][1].push_back(
                largestMove(openCvMap(svmcv::METHOD_SIMILARITY, scene), first.size()));
        }
    }
    if (moves[0][0].empty())
        throw std::runtime_error("this OpenCV cannot decode vtest.avi");
    Table table{"still",
                "How far the still camera of vtest.avi is moved between frames, in px at a corner",
                {{"from", "frames", "METHOD_SIMILARITY: mean", "largest",
                  "estimateAffinePartial2D: mean", "largest"}}};
    for (int orb = 0; orb < 2; ++orb)
    {
        Cells row = {orb ? "ORB" : "tracks", std::to_string(moves[orb][0].size())};
        for (const std::vector<double>& list : moves[orb])
            row.insert(row.end(), {format("%.3f", meanOf(list)),
                                   format("%.3f", *std::max_element(list.begin(), list.end()))});
        table.rows.push_back(row);
    }
    bench.report(table);
}

void run(Bench& bench)
{
    bench.report(tableOfErrors());
}

const bool registered =
    addSection("maps", "The three matrix methods beside OpenCV's estimators", run) &&
    addSection("still", "METHOD_SIMILARITY on the video of a still camera", runStill);

} // namespace
} // namespace svmcv_test
