// Blends two photographs on one canvas. The warp bends, so the camera may have moved between them.
// With --panorama, cv::Stitcher also joins them as the views of a camera that has only turned.

#include "common.hpp"

#include <opencv2/svmcv/stitching.hpp>
#ifdef HAVE_OPENCV_STITCHING
#include <opencv2/stitching.hpp>
#endif

using namespace cv;

namespace {

// The first image, and as much of the second as lies within one more image size all round: a wide
// turn of the camera sends the rest towards infinity.
Rect canvasOf(const svmcv::CorrespondenceViews& warp, Size size1, Size size2)
{
    const int steps = 16; // along each side, as the sides may bend
    std::vector<Point2f> grid, mapped;
    for (int row = 0; row <= steps; row++)
        for (int column = 0; column <= steps; column++)
            grid.emplace_back(
                Point((size2.width - 1) * column / steps, (size2.height - 1) * row / steps));
    warp.inverse()->transform(grid, mapped);
    const Point2f far(size1);
    for (Point2f& point : mapped)
        point = Point2f(std::max(-far.x, std::min(point.x, 2 * far.x)),
                        std::max(-far.y, std::min(point.y, 2 * far.y)));
    return boundingRect(mapped) | Rect(Point(), size1);
}

// A pixel's weight in the blend: its distance from the edge of its image.
Mat featherOf(Size size)
{
    Mat1f weights(size);
    for (int y = 0; y < size.height; y++)
        for (int x = 0; x < size.width; x++)
            weights(y, x) =
                static_cast<float>(std::min({x + 1, y + 1, size.width - x, size.height - y}));
    return Mat(weights);
}

#ifdef HAVE_OPENCV_STITCHING
int writePanorama(const std::vector<Mat>& images, const std::string& path)
{
    //! [stitcher]
    const Ptr<Stitcher> stitcher = Stitcher::create();
    stitcher->setFeaturesFinder(svmcv::ChannelFeatures::create());
    stitcher->setFeaturesMatcher(svmcv::createStitchingMatcher());
    Mat panorama;
    const Stitcher::Status status = stitcher->stitch(images, panorama);
    //! [stitcher]
    if (status != Stitcher::OK)
    {
        std::cout << "cv::Stitcher finds no panorama.\n";
        return sample::NO_MATCH;
    }
    std::cout << format("cv::Stitcher finds a focal length of %.0f px\n",
                        stitcher->cameras()[0].focal / stitcher->workScale());
    sample::writeImage(path, panorama);
    return sample::DONE;
}
#else
int writePanorama(const std::vector<Mat>&, const std::string&)
{
    throw std::runtime_error("--panorama needs OpenCV's stitching module");
}
#endif

int stitchImages(const sample::Call& call)
{
    const std::string picture = call.output("picture"), panorama = call.output("panorama");
    const sample::Photo &first = call.first, &second = call.second;

    const auto views = svmcv::matchImages(first.pixels, second.pixels);
    if (views->empty())
        return sample::noMatch();

    //! [canvas]
    const auto warp = views->refine(svmcv::REFINE_SEAMLESS);
    const Rect canvas = canvasOf(*warp, first.image.size(), second.image.size());
    Mat map, layer2;
    warp->buildMap(canvas, map);
    remap(second.image, layer2, map, noArray(), INTER_LINEAR, BORDER_REPLICATE);
    //! [canvas]

    const Rect place1(-canvas.tl(), first.image.size());
    Mat layer1 = Mat::zeros(canvas.size(), CV_8UC3), weights1 = Mat::zeros(canvas.size(), CV_32F);
    first.image.copyTo(layer1(place1));
    featherOf(first.image.size()).copyTo(weights1(place1));
    Mat weights2, blend;
    remap(featherOf(second.image.size()), weights2, map, noArray(), INTER_LINEAR);
    blendLinear(layer1, layer2, weights1, weights2, blend);

    std::cout << format("The first image lies at (%d, %d) on a canvas of %d x %d\n", place1.x,
                        place1.y, canvas.width, canvas.height);
    sample::printNearestHomography(*warp);
    sample::writeImage(picture, blend);
    return panorama.empty() ? sample::DONE : writePanorama({first.image, second.image}, panorama);
}

} // namespace

int main(int argc, char** argv)
{
    return sample::run(
        argc, argv,
        {"Blends two images on one canvas, in the plane of the first.", "leuvenA.jpg",
         "leuvenB.jpg",
         "{picture | svmcv_stitched.jpg | the picture to write}"
         "{panorama | | a file for the panorama of cv::Stitcher with ChannelFeatures}"},
        stitchImages);
}
