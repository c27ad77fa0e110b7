// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#ifndef OPENCV_SVMCV_BENCH_DATASETS_HPP
#define OPENCV_SVMCV_BENCH_DATASETS_HPP

#include "../../test/support/features.hpp"

#include "opencv2/imgproc.hpp"

#include <map>
#include <stdexcept>

// Inputs with ground truth: a corpus, photographs (doc/results.md has the layout), and samples.
//
// A corpus is a folder of FAMILY/PAIR.KIND.csv. Line 1 is "# size1=WxH size2=WxH", then H= or
// K1= K2= R= t= where known, row after row. Line 2 names the columns:
// x1,y1,x2,y2,size1,angle1,size2,angle2,distance,ratio,label. Keypoint columns may be empty.

namespace svmcv_test {

using Names = std::vector<std::string>;
using Scenes = std::vector<Scene>;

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
Scene sceneOf(const Features& features, const std::vector<DMatch>& matches, Scene scene = Scene());

inline float loweRatio(float nearest, float second)
{
    return second > 0 ? std::max(nearest, 0.f) / second : 1;
}

//! The nearest of each row that has so many neighbours, with Lowe's ratio as its distance.
std::vector<DMatch> withRatios(const std::vector<std::vector<DMatch>>& rows, size_t fewest);

//! The matches that pass Lowe's ratio test, as the kind DETECTOR-ratio.
Scene ratioTested(const Scene& scene);

//! All families but pose and unrelated.
bool isScoredByF1(const Scene& scene);

//! The parts of a text between its separators. None if it is empty.
Names splitAt(char separator, const std::string& text);

//! The rows of a CSV file below its heading. Throws unless each has so many columns.
std::vector<Names> readCsv(const std::string& path, size_t columns);

// These throw if they fail, with the file's name.
std::string readFile(const std::string& path);
void writeFile(const std::string& path, const std::string& bytes);
Mat readGrey(const std::string& path);

//! Throws on a malformed file, with its name and line.
Scenes readCorpus(const std::string& folder);

//! The photographs of each scene in one part of the folder, such as "panoramas".
std::map<std::string, Names> photosByScene(const std::string& folder, const std::string& part);

//! The pairs of the part "pose", "planes" or "parallax", still without features.
std::vector<Case> photoPairs(const std::string& folder, const std::string& part);

//! Whether a scene is among the quarter that nothing is tuned on.
bool isSetAside(const std::string& scene);

//! Adds the features of "sift", "orb" or, in pose/, "aliked", and their matches. Both are cached
//! under $SVMCV_CACHE (~/.cache/svmcv), by the images' content.
Case withMatches(Case pair, const std::string& detector);

// Pairs of images with ground truth, made from OpenCV's sample images, and their matches.

const int MIN_RIGHT = 15; //!< A case with fewer right matches says little.

//! Two grey images. A match is right if it follows one of the surfaces.
struct SamplePair
{
    explicit SamplePair(const std::string& pairName = "", const Mat& first = Mat(),
                        const Mat& second = Mat())
        : name(pairName), image1(first), image2(second)
    {
    }

    void addPlane(const Matx33d& plane);
    Features detect(const std::string& detector, int maxKeypoints) const;

    //! Names and labels matches of this pair. The kind starts with the detector, if there is one.
    Scene labelled(Scene matches, const std::string& family, const std::string& kind) const;

    /** Matches the pair, and labels the matches.
    @param kind DETECTOR-nn for each keypoint's nearest neighbour, DETECTOR-ratio for those that
    pass the ratio test, or "tracks" for corners followed by Lucas-Kanade.
    @param searchRadius Above 0, only keypoints within so many pixels of each other are compared.
    */
    Scene match(const std::string& family, const std::string& kind, double searchRadius = 0) const;

    //! Follows up to 1,000 corners, so many pixels apart, by Lucas-Kanade.
    Scene track(double spacing) const;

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
    PairBuilder(const Names& names, int seed, int step, Size imageSize, int tilesPerSide);

    //! The photographs are small, so a large image is a collage of several.
    Mat nextCollage(int tilesPerSide);

    void setBackground(const Warp& warp);
    void setBackground(const Matx33d& plane);

    //! Degrades both images: image 1 by up to the given sigmas, and down to the given gain.
    SamplePair finish(double maxBlur = 1.5, double maxNoise = 8, double minGain = 0.7);

    RNG rng;
    const Names& photos;
    int next, stride, tiles;
    Size size;
    Rect2d frame;
};

//! A sample image in grey, resized if a size is given. If it is missing, says how to get it.
Mat samplePhoto(const std::string& name, Size size = Size());

//! Visits each frame of vtest.avi, whose camera stands still, in grey and with its number.
void forEachVideoFrame(const std::function<void(int, const Mat&)>& visit);

//! Returns the image whose pixel p shows the source at warp(p), and black beyond its edge.
Mat pulled(const Mat& source, const Warp& warp, Size size);

//! The warp of each pixel, as cv::remap takes it.
Mat2f mapOf(const Warp& warp, Size size);

//! Draws a texture over an image, where a homography takes it.
void paste(const Mat& texture, const Matx33d& placement, Mat& image);

//! Adds the blur and the noise of a camera, both as a sigma.
Mat degraded(const Mat& image, RNG& rng, double blur, double noise);

//! graf1 and graf3, with their published homography.
SamplePair graffitiPair();

//! aloeL and aloeR, with their published disparities.
SamplePair aloePair();

//! "sift", "orb", "akaze" or "brisk".
Ptr<Feature2D> createDetector(const std::string& name, int maxKeypoints);

//! About 120 cases in several families. It takes a minute or so.
Scenes sampleScenes();

//! The everyday jobs, in the families of jobGoals().
Scenes sampleJobs();

} // namespace svmcv_test

#endif
