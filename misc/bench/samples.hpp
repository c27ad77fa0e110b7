// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Pairs of images with ground truth, made from OpenCV's sample images, and their matches.

#ifndef OPENCV_SVMCV_BENCH_SAMPLES_HPP
#define OPENCV_SVMCV_BENCH_SAMPLES_HPP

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

const int MAX_KEYPOINTS = 3000;
const int MIN_RIGHT = 15; //!< A case with fewer right matches says little.

inline std::string samplePath(const std::string& name)
{
    std::string path = samples::findFile(name, false, true);
    require(!path.empty(),
            "cannot find " + name + ": set OPENCV_SAMPLES_DATA_PATH to OpenCV's samples/data");
    return path;
}

//! A sample image in grey, resized if a size is given. If it is missing, says how to get it.
inline Mat samplePhoto(const std::string& name, Size size = Size())
{
    Mat image = readGrey(samplePath(name));
    if (!size.empty())
        resize(image, image, size, 0, 0, size.width < image.cols ? INTER_AREA : INTER_CUBIC);
    return image;
}

//! Visits each frame of vtest.avi, whose camera stands still, in grey and with its number.
inline void forEachVideoFrame(const std::function<void(int, const Mat&)>& visit)
{
    VideoCapture video(samplePath("vtest.avi"));
    int number = 0;
    for (Mat colour, grey; video.read(colour); grey.release())
    {
        cvtColor(colour, grey, COLOR_BGR2GRAY);
        visit(number++, grey);
    }
    require(number > 0, "this OpenCV cannot decode vtest.avi");
}

//! The warp of each pixel, as cv::remap takes it.
inline Mat2f mapOf(const Warp& warp, Size size)
{
    Mat2f map(size);
    for (int y = 0; y < size.height; ++y)
        for (int x = 0; x < size.width; ++x)
            map(y, x) = Point2f(warp(Point2d(x, y)));
    return map;
}

//! Returns the image whose pixel p shows the source at warp(p), and black beyond its edge.
inline Mat pulled(const Mat& source, const Warp& warp, Size size)
{
    Mat image;
    remap(source, image, mapOf(warp, size), noArray(), INTER_LINEAR);
    return image;
}

//! Draws a texture over an image, where a homography takes it.
inline void paste(const Mat& texture, const Matx33d& placement, Mat& image)
{
    const Warp warp = warpOf(placement.inv());
    const Mat covered = pulled(Mat1b(texture.size(), 255), warp, image.size()) == 255;
    pulled(texture, warp, image.size()).copyTo(image, covered);
}

//! Adds the blur and the noise of a camera, both as a sigma.
inline Mat degraded(const Mat& image, RNG& rng, double blur, double noise)
{
    Mat result = image.clone(), grain(image.size(), CV_16S);
    if (blur > 0)
        GaussianBlur(image, result, Size(), blur);
    rng.fill(grain, RNG::NORMAL, 0, noise);
    add(result, grain, result, noArray(), CV_8U);
    return result;
}

//! Follows points of the first image by "lk", "dis" (its medium preset), "dis-fast" or "farneback".
inline std::vector<Point2f> follow(const std::string& tracker, const Mat& from, const Mat& to,
                                   const std::vector<Point2f>& points)
{
    std::vector<Point2f> moved;
    Mat flow, status;
    if (tracker == "lk")
    {
        calcOpticalFlowPyrLK(from, to, points, moved, status, noArray(), Size(11, 11));
        return moved;
    }
    if (tracker == "farneback")
        calcOpticalFlowFarneback(from, to, flow, 0.5, 4, 15, 3, 5, 1.2, 0);
    else
        DISOpticalFlow::create(tracker == "dis" ? DISOpticalFlow::PRESET_MEDIUM
                                                : DISOpticalFlow::PRESET_FAST)
            ->calc(from, to, flow);
    const Mat2f field = flow;
    for (const Point2f& p : points)
        moved.push_back(p + Point2f(field(std::min(std::max(cvRound(p.y), 0), flow.rows - 1),
                                          std::min(std::max(cvRound(p.x), 0), flow.cols - 1))));
    return moved;
}

//! "sift", "orb", "akaze" or "brisk".
inline Ptr<Feature2D> createDetector(const std::string& name, int maxKeypoints)
{
    if (name == "sift")
        return SIFT::create(maxKeypoints);
    if (name == "orb")
        return ORB::create(maxKeypoints);
    return name == "akaze" ? Ptr<Feature2D>(AKAZE::create()) : Ptr<Feature2D>(BRISK::create());
}

//! AKAZE and BRISK take no limit, so their strongest keypoints are chosen here.
inline void keepStrongest(std::vector<KeyPoint>& keypoints, Mat& descriptors)
{
    std::vector<int> rows(keypoints.size());
    std::iota(rows.begin(), rows.end(), 0);
    std::stable_sort(rows.begin(), rows.end(),
                     [&](int a, int b) { return keypoints[a].response > keypoints[b].response; });
    rows.resize(std::min<size_t>(rows.size(), MAX_KEYPOINTS));
    keepRows(rows, keypoints, descriptors);
}

//! Two grey images. A match is right if it follows one of the surfaces.
struct SamplePair
{
    explicit SamplePair(const std::string& pairName = "", const Mat& first = Mat(),
                        const Mat& second = Mat())
        : name(pairName), image1(first), image2(second)
    {
    }

    void addPlane(const Matx33d& plane)
    {
        if (surfaces.empty())
            H = Mat(plane);
        surfaces.push_back(warpOf(plane));
    }

    Features detect(const std::string& detector, int maxKeypoints) const
    {
        const Ptr<Feature2D> finder = createDetector(detector, maxKeypoints);
        Features features;
        finder->detectAndCompute(image1, noArray(), features.keypoints1, features.descriptors1);
        finder->detectAndCompute(image2, noArray(), features.keypoints2, features.descriptors2);
        return features;
    }

    //! An error counts where it is smaller, as a change of scale magnifies the detector's.
    int labelOf(const Point2d& from, const Point2d& to, double rightWithin) const
    {
        const double maxScale = 3; // Beyond it lies a depth edge, or a plane near its horizon.
        double least = HUGE_VAL;
        int object = RIGHT;
        for (size_t i = 0; i < surfaces.size(); ++i)
        {
            const Warp& warp = surfaces[i];
            const double scale = warped(KeyPoint(from, 1), warp).size;
            const double error =
                norm(warp(from) - to) / (scale > 1 && scale < maxScale ? scale : 1);
            if (std::isnan(error))
                return UNDECIDED;
            object = error < least ? static_cast<int>(i) + 1 : object;
            least = std::min(least, error);
        }
        return labelOfError(least / enlargement, rightWithin, object);
    }

    //! Names and labels matches of this pair. The kind starts with the detector, if there is one.
    Scene labelled(Scene matches, const std::string& family, const std::string& kind) const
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
            matches.labels[i] = labelOf(matches.points1[i], matches.points2[i], rightWithin);
        return matches;
    }

    /** Matches the pair, and labels the matches.
    @param kind DETECTOR-nn for each keypoint's nearest neighbour, DETECTOR-ratio for those that
    pass the ratio test, or "tracks" for corners followed by Lucas-Kanade.
    @param searchRadius Above 0, only keypoints within so many pixels of each other are compared.
    */
    Scene match(const std::string& family, const std::string& kind, double searchRadius = 0) const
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
                nearby(i, j) =
                    norm(found.keypoints1[i].pt - found.keypoints2[j].pt) <= searchRadius;
        std::vector<std::vector<DMatch>> rows;
        BFMatcher(found.normType())
            .knnMatch(found.descriptors1, found.descriptors2, rows, 2, nearby);
        const Scene scene = labelled(sceneOf(found, withRatios(rows, 1)), family, kind);
        RNG rng = seededRng(scene.count());
        return shuffled(kind == detector + "-ratio" ? ratioTested(scene) : scene, rng);
    }

    //! Follows up to 1,000 corners, so many pixels apart, by Lucas-Kanade.
    Scene track(double spacing) const
    {
        Scene all;
        std::vector<uchar> tracked;
        goodFeaturesToTrack(image1, all.points1, 1000, 0.01, spacing);
        calcOpticalFlowPyrLK(image1, image2, all.points1, all.points2, tracked, noArray());
        return selectedIf(all, [&](int i) { return tracked[i] != 0; });
    }

    std::string name;
    Mat image1, image2;
    std::vector<Warp> surfaces; //!< Object 1 first. A warp gives NaN where the truth is unknown.
    Mat H;                      //!< Of object 1, where it is a plane.
    double enlargement = 1;     //!< Pixels per detail, above 1 in an enlarged photograph.
};

//! Draws a pair. Image 2 is a photograph or a collage, and image 1 is pulled from it.
struct PairBuilder : SamplePair
{
    //! The seed also picks the first photograph, and `step` leads to each next one.
    PairBuilder(const Names& names, int seed, int step, Size imageSize, int tilesPerSide)
        : rng(seededRng(seed)), photos(names), next(seed), stride(step), tiles(tilesPerSide),
          size(imageSize), frame(frameOf(size))
    {
        image2 = nextCollage(tiles);
    }

    //! The photographs are small, so a large image is a collage of several.
    Mat nextCollage(int tilesPerSide)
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

    void setBackground(const Warp& warp)
    {
        image1 = pulled(image2, warp, size);
        surfaces.push_back(warp);
    }

    void setBackground(const Matx33d& plane)
    {
        setBackground(warpOf(plane));
        H = Mat(plane);
    }

    //! Degrades both images: image 1 by up to the given sigmas, and down to the given gain.
    SamplePair finish(double maxBlur = 1.5, double maxNoise = 8, double minGain = 0.7)
    {
        const double blur = rng.uniform(0.4, maxBlur), noise = rng.uniform(2., maxNoise);
        image1 = degraded(image1 * rng.uniform(minGain, 1.), rng, blur, noise);
        image2 = degraded(image2, rng, 0, 2);
        return *this;
    }

    RNG rng;
    const Names& photos;
    int next, stride, tiles;
    Size size;
    Rect2d frame;
};

//! graf1 and graf3, with their published homography.
inline SamplePair graffitiPair()
{
    SamplePair pair("graf-1-3", samplePhoto("graf1.png"), samplePhoto("graf3.png"));
    pair.addPlane(FileStorage(samplePath("H1to3p.xml"), FileStorage::READ)["H13"].mat());
    return pair;
}

//! aloeL and aloeR, with their published disparities.
inline SamplePair aloePair()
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

} // namespace svmcv_test

#endif
