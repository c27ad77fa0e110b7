// From two photographs of a rigid scene to the camera's motion and the epipolar lines.

#include "common.hpp"

using namespace cv;

namespace {

void printPose(const svmcv::CorrespondenceViews& views)
{
    //! [pose]
    const Mat R = views.getRotation();    // x2 = R x1 + t
    const Mat t = views.getTranslation(); // of unit length; empty if the camera only turned
    //! [pose]
    if (R.empty())
    {
        std::cout << "none fits\n";
        return;
    }
    Vec3d turn;
    Rodrigues(R, turn);
    std::cout << format("rotation %.1f degrees, ", norm(turn) * 180 / CV_PI);
    if (t.empty())
        std::cout << "no translation\n";
    else
        std::cout << format("translation (%.2f, %.2f, %.2f)\n", t.at<double>(0), t.at<double>(1),
                            t.at<double>(2));
    sample::printMatrix("Rotation", R);
}

// Draws the line a x + b y + c = 0 on which a point's match says that it lies.
void drawEpipolarLine(Mat& image, const Point2d& point, const Vec3d& abc, const Scalar& color,
                      int stroke)
{
    const Vec3d unit = abc / std::hypot(abc[0], abc[1]);
    const Point2d normal(unit[0], unit[1]);
    const Point2d foot = point - normal * (normal.dot(point) + unit[2]);
    const Point2d along = Point2d(-normal.y, normal.x) * (image.cols + image.rows);
    line(image, foot - along, foot + along, color, stroke, LINE_AA);
}

// A plane or a turning camera fixes no lines, so then only the points are drawn.
Mat drawEpipolarLines(const sample::Call& call, const svmcv::CorrespondenceViews& views)
{
    const size_t shown = 25;
    std::vector<Point2d> points1, points2;
    views.getPoints(points1, points2);
    points1 = sample::spread(points1, shown);
    points2 = sample::spread(points2, shown);
    const Mat F = views.getFundamentalMat();
    Mat image1 = call.first.image.clone(), image2 = call.second.image.clone();
    const int stroke = 1 + image1.cols / 1000;
    for (size_t i = 0; i < points1.size(); i++)
    {
        const Point2d p = points1[i], q = points2[i];
        const Scalar color = sample::sheetColor(static_cast<int>(i) + 1);
        circle(image1, p, 5 * stroke, color, 2 * stroke, LINE_AA);
        circle(image2, q, 5 * stroke, color, 2 * stroke, LINE_AA);
        if (F.empty())
            continue;
        drawEpipolarLine(image1, p, Matx33d(F).t() * Vec3d(q.x, q.y, 1), color, stroke);
        drawEpipolarLine(image2, q, Matx33d(F) * Vec3d(p.x, p.y, 1), color, stroke);
    }
    return sample::sideBySide(image1, image2);
}

int estimatePose(const sample::Call& call)
{
    const std::string picture = call.output("picture");
    const double focal = call.option<double>("focal");
    const sample::Photo &first = call.first, &second = call.second;
    const Matx33d K1 = sample::cameraMatrix(call, first), K2 = sample::cameraMatrix(call, second);

    //! [rigid]
    const auto filter = svmcv::CorrespondenceViewFilter::create(svmcv::METHOD_RIGID);
    if (focal > 0)
        filter->setCameras(K1, noArray(), K2, noArray()); // no lens distortion
    const auto views = filter->matchImages(first.pixels, second.pixels);
    //! [rigid]
    if (views->empty())
        return sample::noMatch();

    Mat points1, points2;
    views->getPoints(points1, points2);
    std::cout << points1.rows << " matches\n";
    sample::printMatrix("Fundamental matrix", views->getFundamentalMat());
    sample::printMatrix("Homography", views->getHomography());
    // A guessed camera would bend the lines, so it serves the pose alone.
    std::cout << (focal > 0 ? "Pose: " : "Pose, if the view is 60 degrees wide (see --focal): ");
    printPose(focal > 0 ? *views
                        : *svmcv::findRelativePose(points1, points2, K1, noArray(), K2, noArray()));
    sample::writeImage(picture, drawEpipolarLines(call, *views));
    return sample::DONE;
}

} // namespace

int main(int argc, char** argv)
{
    return sample::run(
        argc, argv,
        {"Finds the camera's motion between two images, and draws epipolar lines.", "leuvenA.jpg",
         "leuvenB.jpg",
         std::string(sample::FOCAL_KEY) + "{picture | svmcv_epipolar.jpg | the picture to write}"},
        estimatePose);
}
