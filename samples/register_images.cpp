// Warps the second image into the frame of the first, with no camera model.

#include "common.hpp"

using namespace cv;

namespace {

// The first image in magenta and the warped one in green: grey where they agree. Where the views
// only extrapolate, the first image alone, darkened.
Mat overlayOf(const Mat& image, const Mat& warped, const Mat& valid)
{
    Mat magenta, green, overlay;
    cvtColor(image, magenta, COLOR_BGR2GRAY);
    cvtColor(warped, green, COLOR_BGR2GRAY);
    const Mat dark = 0.4 * magenta;
    dark.copyTo(magenta, valid == 0);
    dark.copyTo(green, valid == 0);
    merge(std::vector<Mat>{magenta, green, magenta}, overlay);
    return overlay;
}

Mat drawBeforeAndAfter(const sample::Call& call, const Mat& after)
{
    Mat unmoved; // cut or padded to the size of the first
    warpAffine(call.second.image, unmoved, Matx23d::eye(), after.size());
    const Mat before = overlayOf(call.first.image, unmoved, Mat1b(after.size(), 1));
    return sample::sideBySide(sample::withTitle(before, "Before"),
                              sample::withTitle(after, "After"));
}

bool holdsDepthOf(const Mat& pixels, const std::string& path)
{
    const std::string ending = toLowerCase(path.substr(path.rfind('.') + 1));
    return ending == "tif" || ending == "tiff" || (ending == "png" && pixels.depth() == CV_16U);
}

int registerImages(const sample::Call& call)
{
    const std::string warpedPath = call.output("warped"), overlayPath = call.output("overlay");
    const std::string picture = call.output("picture");
    const sample::Photo &first = call.first, &second = call.second;

    //! [match]
    const auto views = svmcv::matchImages(first.pixels, second.pixels);
    //! [match]
    if (views->empty())
        return sample::noMatch();

    //! [warp]
    Mat map, valid, warped;
    views->refine(svmcv::REFINE_SEAMLESS)->buildMap(first.image.size(), map, valid);
    remap(second.image, warped, map, noArray(), INTER_LINEAR);
    //! [warp]

    Mat points1, points2;
    views->getPoints(points1, points2);
    std::cout << format("%d matches cover %.0f%% of the first image; sheets: %d\n", points1.rows,
                        100 * mean(valid)[0], views->getNumSheets());
    sample::printNearestHomography(*views);
    const Mat overlay = overlayOf(first.image, warped, valid);
    if (second.pixels.depth() != CV_8U && holdsDepthOf(second.pixels, warpedPath))
        remap(second.pixels, warped, map, noArray(), INTER_LINEAR);
    sample::writeImage(warpedPath, warped);
    sample::writeImage(overlayPath, overlay);
    sample::writeImage(picture, drawBeforeAndAfter(call, overlay));
    return sample::DONE;
}

} // namespace

int main(int argc, char** argv)
{
    return sample::run(
        argc, argv,
        {"Warps the second image onto the first, and overlays the two.", "graf1.png", "graf3.png",
         "{warped | svmcv_warped.png | the warped image to write}"
         "{overlay | svmcv_overlay.jpg | the overlay to write}"
         "{picture | svmcv_before_after.jpg | the overlays before and after, side by side}"},
        registerImages);
}
