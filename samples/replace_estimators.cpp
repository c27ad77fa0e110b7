// One call in place of each of OpenCV's five estimators, beside that estimator on the same points.

#include "common.hpp"

using namespace cv;

namespace {

using Points = std::vector<Point2f>;

// Prints how many matches a call kept, and the matrix that it gave.
void report(const std::string& name, const Mat& matrix, const Mat& mask)
{
    if (matrix.empty())
        std::cout << name << ": no matrix\n";
    else
        sample::printMatrix(format("%s, %d inliers", name.c_str(), countNonZero(mask)), matrix);
}

void homography(const Points& points1, const Points& points2)
{
    Mat mask;
    report("findHomography", findHomography(points1, points2, RANSAC, 3, mask), mask);
    //! [homography]
    const Mat H =
        svmcv::findCorrespondenceViews(points1, points2, svmcv::METHOD_HOMOGRAPHY, 0, mask)
            ->getHomography();
    //! [homography]
    report("METHOD_HOMOGRAPHY", H, mask);
}

void affine(const Points& points1, const Points& points2)
{
    Mat mask;
    report("estimateAffine2D", estimateAffine2D(points1, points2, mask), mask);
    //! [affine]
    const Mat A = svmcv::findCorrespondenceViews(points1, points2, svmcv::METHOD_AFFINE, 0, mask)
                      ->getHomography(); // its first two rows serve warpAffine
    //! [affine]
    report("METHOD_AFFINE", A, mask);
}

void similarity(const Points& points1, const Points& points2)
{
    Mat mask;
    report("estimateAffinePartial2D", estimateAffinePartial2D(points1, points2, mask), mask);
    //! [similarity]
    const Mat S =
        svmcv::findCorrespondenceViews(points1, points2, svmcv::METHOD_SIMILARITY, 0, mask)
            ->getHomography();
    //! [similarity]
    report("METHOD_SIMILARITY", S, mask);
}

void fundamental(const Points& points1, const Points& points2)
{
    Mat mask;
    report("findFundamentalMat", findFundamentalMat(points1, points2, FM_RANSAC, 1, 0.999, mask),
           mask);
    //! [fundamental]
    const Mat F = svmcv::findCorrespondenceViews(points1, points2, svmcv::METHOD_RIGID, 0, mask)
                      ->getFundamentalMat(); // empty for a plane, which fixes none
    //! [fundamental]
    report("METHOD_RIGID", F, mask);
}

// R and t side by side. Without a translation, R alone.
Mat poseMatrix(const Mat& R, const Mat& t)
{
    Mat both = R;
    if (!t.empty())
        hconcat(R, t, both);
    return both;
}

void pose(const Points& points1, const Points& points2, const Matx33d& K1, const Matx33d& K2)
{
    Mat mask, E, theirR, theirT; // this form of recoverPose calls findEssentialMat first
    recoverPose(points1, points2, K1, noArray(), K2, noArray(), E, theirR, theirT, RANSAC, 0.999, 1,
                mask);
    report("findEssentialMat and recoverPose", poseMatrix(theirR, theirT), mask);
    //! [pose]
    const auto views =
        svmcv::findRelativePose(points1, points2, K1, noArray(), K2, noArray(), 0, mask);
    const Mat R = views->getRotation(), t = views->getTranslation();
    //! [pose]
    report("findRelativePose", poseMatrix(R, t), mask);
}

int replaceEstimators(const sample::Call& call)
{
    const Matx33d K1 = sample::cameraMatrix(call, call.first);
    const Matx33d K2 = sample::cameraMatrix(call, call.second);

    // Any two lists of points will do.
    Points points1, points2;
    svmcv::matchImages(call.first.pixels, call.second.pixels)->getPoints(points1, points2);
    const size_t fewest = 8; // for findFundamentalMat
    if (points1.size() < fewest)
        return sample::noMatch();

    std::cout << points1.size() << " matches\n";
    homography(points1, points2);
    affine(points1, points2);
    similarity(points1, points2);
    fundamental(points1, points2);
    pose(points1, points2, K1, K2);
    return sample::DONE;
}

} // namespace

int main(int argc, char** argv)
{
    return sample::run(argc, argv,
                       {"Prints the matrices of OpenCV's five estimators, and svmcv's beside them.",
                        "leuvenA.jpg", "leuvenB.jpg", sample::FOCAL_KEY},
                       replaceEstimators);
}
