// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "datasets.hpp"

#include "opencv2/video/tracking.hpp"
#include "opencv2/videoio.hpp"
#if CV_VERSION_MAJOR >= 5
#include "opencv2/xfeatures2d.hpp"
using cv::xfeatures2d::AKAZE;
using cv::xfeatures2d::BRISK;
#endif

#include <numeric>

namespace svmcv_test {
namespace {

const int MAX_KEYPOINTS = 3000;

std::string samplePath(const std::string& name)
{
    std::string path = samples::findFile(name, false, true);
    if (path.empty())
        throw std::runtime_error("cannot find " + name +
                                 ": set OPENCV_SAMPLES_DATA_PATH to OpenCV's samples/data");
    return path;
}

//! AKAZE and BRISK take no limit, so their strongest keypoints are chosen here.
void keepStrongest(std::vector<KeyPoint>& keypoints, Mat& descriptors)
{
    std::vector<int> rows(keypoints.size());
    std::iota(rows.begin(), rows.end(), 0);
    std::stable_sort(rows.begin(), rows.end(),
                     [&](int a, int b) { return keypoints[a].response > keypoints[b].response; });
    rows.resize(std::min<size_t>(rows.size(), MAX_KEYPOINTS));
    keypoints = pick(keypoints, rows);
    Mat strongest;
    for (int row : rows)
        strongest.push_back(descriptors.row(row));
    descriptors = strongest;
}

//! Errors count in the image where they are smaller, as a change of scale magnifies the detector's.
int labelOf(const SamplePair& pair, const Point2d& from, const Point2d& to, double rightWithin)
{
    const double maxScale = 3; // Beyond it lies a depth edge, or a plane near its horizon.
    double least = HUGE_VAL;
    int object = RIGHT;
    for (size_t i = 0; i < pair.surfaces.size(); ++i)
    {
        const Warp& warp = pair.surfaces[i];
        const double scale = warped(KeyPoint(from, 1), warp).size;
        const double error = norm(warp(from) - to) / (scale > 1 && scale < maxScale ? scale : 1);
        if (std::isnan(error))
            return UNDECIDED;
        object = error < least ? static_cast<int>(i) + 1 : object;
        least = std::min(least, error);
    }
    return labelOfError(least / pair.enlargement, rightWithin, object);
}

} // namespace

void SamplePair::addPlane(const Matx33d& plane)
{
    if (surfaces.empty())
        H = Mat(plane);
    surfaces.push_back(warpOf(plane));
}

Features SamplePair::detect(const std::string& detector, int maxKeypoints) const
{
    const Ptr<Feature2D> finder = createDetector(detector, maxKeypoints);
    Features features;
    finder->detectAndCompute(image1, noArray(), features.keypoints1, features.descriptors1);
    finder->detectAndCompute(image2, noArray(), features.keypoints2, features.descriptors2);
    return features;
}

Scene SamplePair::labelled(Scene matches, const std::string& family, const std::string& kind) const
{
    // Corners found on a coarse pyramid level are placed less precisely.
    const std::string detector = kind.substr(0, kind.find('-'));
    const double rightWithin = detector == "orb" || detector == "brisk" ? 5 : 3;
    matches.family = family;
    matches.name = name + "." + kind;
    matches.size1 = image1.size();
    matches.size2 = image2.size();
    matches.H = H;
    matches.labels.resize(matches.count());
    for (int i = 0; i < matches.count(); ++i)
        matches.labels[i] = labelOf(*this, matches.points1[i], matches.points2[i], rightWithin);
    return matches;
}

Scene SamplePair::match(const std::string& family, const std::string& kind,
                        double searchRadius) const
{
    if (kind == "tracks")
        return labelled(track(7), family, kind);
    const std::string detector = kind.substr(0, kind.find('-'));
    Features found = detect(detector, MAX_KEYPOINTS);
    keepStrongest(found.keypoints1, found.descriptors1);
    keepStrongest(found.keypoints2, found.descriptors2);
    Mat1b nearby(searchRadius > 0 ? Size(found.descriptors2.rows, found.descriptors1.rows)
                                  : Size());
    for (int i = 0; i < nearby.rows; ++i)
        for (int j = 0; j < nearby.cols; ++j)
            nearby(i, j) = norm(found.keypoints1[i].pt - found.keypoints2[j].pt) <= searchRadius;
    std::vector<std::vector<DMatch>> rows;
    BFMatcher(found.normType()).knnMatch(found.descriptors1, found.descriptors2, rows, 2, nearby);
    const Scene scene = labelled(sceneOf(found, withRatios(rows, 1)), family, kind);
    RNG rng = seededRng(scene.count());
    return shuffled(kind == detector + "-ratio" ? ratioTested(scene) : scene, rng);
}

Scene SamplePair::track(double spacing) const
{
    Scene all;
    std::vector<uchar> tracked;
    goodFeaturesToTrack(image1, all.points1, 1000, 0.01, spacing);
    calcOpticalFlowPyrLK(image1, image2, all.points1, all.points2, tracked, noArray());
    return selectedIf(all, [&](int i) { return tracked[i] != 0; });
}

PairBuilder::PairBuilder(const Names& names, int seed, int step, Size imageSize, int tilesPerSide)
    : rng(seededRng(seed)), photos(names), next(seed), stride(step), tiles(tilesPerSide),
      size(imageSize), frame(frameOf(size))
{
    image2 = nextCollage(tiles);
}

Mat PairBuilder::nextCollage(int tilesPerSide)
{
    const Size tile = size / tiles;
    Mat image = Mat::zeros(tilesPerSide == tiles ? size : tile * tilesPerSide, CV_8U);
    for (int i = 0; i < tilesPerSide * tilesPerSide; ++i, next += stride)
    {
        const Point corner(i % tilesPerSide * tile.width, i / tilesPerSide * tile.height);
        samplePhoto(photos[next % photos.size()], tile).copyTo(image(Rect(corner, tile)));
    }
    return image;
}

void PairBuilder::setBackground(const Warp& warp)
{
    image1 = pulled(image2, warp, size);
    surfaces.push_back(warp);
}

void PairBuilder::setBackground(const Matx33d& plane)
{
    setBackground(warpOf(plane));
    H = Mat(plane);
}

SamplePair PairBuilder::finish(double maxBlur, double maxNoise, double minGain)
{
    const double blur = rng.uniform(0.4, maxBlur), noise = rng.uniform(2., maxNoise);
    image1 = degraded(image1 * rng.uniform(minGain, 1.), rng, blur, noise);
    image2 = degraded(image2, rng, 0, 2);
    return *this;
}

Mat samplePhoto(const std::string& name, Size size)
{
    Mat image = readGrey(samplePath(name));
    if (!size.empty())
        resize(image, image, size, 0, 0, size.width < image.cols ? INTER_AREA : INTER_CUBIC);
    return image;
}

void forEachVideoFrame(const std::function<void(int, const Mat&)>& visit)
{
    VideoCapture video(samplePath("vtest.avi"));
    int number = 0;
    for (Mat colour, grey; video.read(colour); grey.release())
    {
        cvtColor(colour, grey, COLOR_BGR2GRAY);
        visit(number++, grey);
    }
    if (number == 0)
        throw std::runtime_error("this OpenCV cannot decode vtest.avi");
}

Mat pulled(const Mat& source, const Warp& warp, Size size)
{
    Mat image;
    remap(source, image, mapOf(warp, size), noArray(), INTER_LINEAR);
    return image;
}

Mat2f mapOf(const Warp& warp, Size size)
{
    Mat2f map(size);
    for (int y = 0; y < size.height; ++y)
        for (int x = 0; x < size.width; ++x)
            map(y, x) = Point2f(warp(Point2d(x, y)));
    return map;
}

void paste(const Mat& texture, const Matx33d& placement, Mat& image)
{
    const Warp warp = warpOf(placement.inv());
    const Mat covered = pulled(Mat1b(texture.size(), 255), warp, image.size()) == 255;
    pulled(texture, warp, image.size()).copyTo(image, covered);
}

Mat degraded(const Mat& image, RNG& rng, double blur, double noise)
{
    Mat result = image.clone(), grain(image.size(), CV_16S);
    if (blur > 0)
        GaussianBlur(image, result, Size(), blur);
    rng.fill(grain, RNG::NORMAL, 0, noise);
    add(result, grain, result, noArray(), CV_8U);
    return result;
}

SamplePair graffitiPair()
{
    SamplePair pair("graf-1-3", samplePhoto("graf1.png"), samplePhoto("graf3.png"));
    pair.addPlane(FileStorage(samplePath("H1to3p.xml"), FileStorage::READ)["H13"].mat());
    return pair;
}

SamplePair aloePair()
{
    SamplePair pair("aloe", samplePhoto("aloeL.jpg"), samplePhoto("aloeR.jpg"));
    const Mat1b disparities = samplePhoto("aloeGT.png");
    // A keypoint on a depth edge may follow the nearer side or the farther one.
    Mat1b nearer, farther;
    const Mat window = Mat::ones(7, 7, CV_8U);
    dilate(disparities, nearer, window);
    erode(disparities, farther, window);
    disparities.copyTo(farther, farther == 0); // 0 is unknown, and no disparity.
    for (const Mat1b& map : {disparities, nearer, farther})
        pair.surfaces.emplace_back([map](const Point2d& p) {
            const Point pixel = p;
            const int disparity = Rect(Point(), map.size()).contains(pixel) ? map(pixel) : 0;
            return Point2d(disparity > 0 ? p.x - disparity : NAN, p.y);
        });
    return pair;
}

Ptr<Feature2D> createDetector(const std::string& name, int maxKeypoints)
{
    if (name == "sift")
        return SIFT::create(maxKeypoints);
    if (name == "orb")
        return ORB::create(maxKeypoints);
    return name == "akaze" ? Ptr<Feature2D>(AKAZE::create()) : Ptr<Feature2D>(BRISK::create());
}

} // namespace svmcv_test
