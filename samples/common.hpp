// What the samples share: arguments, image files, drawing and printing.

#ifndef SVMCV_SAMPLES_COMMON_HPP
#define SVMCV_SAMPLES_COMMON_HPP

#include <opencv2/core.hpp>
#include <opencv2/core/utils/filesystem.hpp>
#include <opencv2/core/utils/logger.hpp>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>
#include <opencv2/svmcv.hpp>
#if CV_VERSION_MAJOR < 5
#include <opencv2/calib3d.hpp>
#include <opencv2/features2d.hpp>
#else
#include <opencv2/features.hpp>
#include <opencv2/geometry.hpp>
#endif

#include <algorithm>
#include <iostream>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

namespace sample {

enum ExitCode
{
    DONE = 0,
    NO_MATCH = 1,
    BAD_CALL = 2
};

struct Photo
{
    std::string path;
    cv::Mat pixels; //!< As in the file: grey or colour, of any depth.
    cv::Mat image;  //!< In colour with 8 bits, for detectors and pictures.
};

//! What a sample declares: its purpose, its default images among OpenCV's, and its own options.
struct Description
{
    std::string about, image1, image2, keys;
};

//! The command line of a sample, and the two images that it names.
class Call : public cv::CommandLineParser
{
public:
    Call(int argc, char** argv, const std::string& keys) : CommandLineParser(argc, argv, keys) {}

    //! Unlike get(), it refuses a value with anything after it, such as "1,5".
    template <typename T>
    T option(const std::string& name) const
    {
        T value;
        std::istringstream text(get<std::string>(name));
        if (!(text >> value) || !text.eof())
            throw std::runtime_error("--" + name + " cannot be '" + get<std::string>(name) + "'");
        return value;
    }

    //! The path that an option names, which must not be one of the inputs.
    std::string output(const std::string& name) const
    {
        using cv::utils::fs::canonical;
        std::string path = get<std::string>(name);
        if (canonical(path) == canonical(first.path) || canonical(path) == canonical(second.path))
            throw std::runtime_error("--" + name + " would overwrite the input " + path);
        return path;
    }

    Photo first, second;
};

const char* const FOCAL_KEY =
    "{focal | 0 | the focal length in pixels; 0 assumes a view of 60 degrees}";

//! The camera of a photograph, for a sample that has FOCAL_KEY.
inline cv::Matx33d cameraMatrix(const Call& call, const Photo& photo)
{
    const cv::Size2d size = photo.image.size();
    double focal = call.option<double>("focal");
    if (focal < 0)
        throw std::runtime_error("--focal must be 0 or more");
    if (focal == 0)
        focal = std::max(size.width, size.height) / 2 / std::tan(CV_PI / 6);
    return {focal, 0, (size.width - 1) / 2, 0, focal, (size.height - 1) / 2, 0, 0, 1};
}

inline void writeImage(const std::string& path, const cv::Mat& image)
{
    if (!cv::haveImageWriter(path) || !cv::imwrite(path, image))
        throw std::runtime_error("cannot write the image " + path);
    std::cout << "Wrote " << path << "\n";
}

//! A bright colour for each sheet. Steps of the golden angle keep neighbouring labels apart.
inline cv::Scalar sheetColor(int label)
{
    const int green = 60, goldenAngle = 69, hues = 180; // OpenCV's hues count 2 degrees each
    const int hue = (green + goldenAngle * (label - 1)) % hues;
    cv::Mat3b color(1, 1, cv::Vec3b(static_cast<uchar>(hue), 255, 255));
    cv::cvtColor(color, color, cv::COLOR_HSV2BGR);
    return cv::Scalar(color(0, 0));
}

//! The two images side by side. The second starts at x = left.cols.
inline cv::Mat sideBySide(const cv::Mat& left, const cv::Mat& right)
{
    cv::Mat both(std::max(left.rows, right.rows), left.cols + right.cols, CV_8UC3, cv::Scalar());
    left.copyTo(both(cv::Rect(cv::Point(), left.size())));
    right.copyTo(both(cv::Rect(cv::Point(left.cols, 0), right.size())));
    cv::line(both, {left.cols, 0}, {left.cols, both.rows}, cv::Scalar::all(255), 3);
    return both;
}

//! How much to magnify strokes and text, so that they suit a screen's width.
inline double zoomOf(const cv::Mat& picture)
{
    return std::max(0.5, picture.cols / 1200.0);
}

inline cv::Mat withTitle(const cv::Mat& picture, const std::string& title)
{
    const double zoom = zoomOf(picture);
    cv::Mat titled;
    cv::copyMakeBorder(picture, titled, cvRound(40 * zoom), 0, 0, 0, cv::BORDER_CONSTANT,
                       cv::Scalar::all(255));
    cv::putText(titled, title, cv::Point2d(8, 29) * zoom, cv::FONT_HERSHEY_SIMPLEX, 0.8 * zoom,
                cv::Scalar(), cvCeil(zoom), cv::LINE_AA);
    return titled;
}

//! Prints nothing for an empty matrix.
inline void printMatrix(const std::string& name, const cv::Mat1d& matrix)
{
    if (!matrix.empty())
        std::cout << name << ":\n";
    for (int row = 0; row < matrix.rows; row++)
    {
        for (int column = 0; column < matrix.cols; column++)
            std::cout << cv::format(" %15.8g", matrix(row, column));
        std::cout << "\n";
    }
}

//! Prints the homography that fits most of the views' matches, and how many those are.
inline void printNearestHomography(const cv::svmcv::CorrespondenceViews& views)
{
    cv::Mat points1, points2, mask;
    views.getPoints(points1, points2);
    const double threshold = 3; // px, as is usual for findHomography
    const auto plane = cv::svmcv::findCorrespondenceViews(
        points1, points2, cv::svmcv::METHOD_HOMOGRAPHY, threshold, mask);
    printMatrix(cv::format("Homography, which fits %.0f%% of the points", 100 * cv::mean(mask)[0]),
                plane->getHomography());
}

//! At most `count` of the items, evenly spaced.
template <typename T>
std::vector<T> spread(const std::vector<T>& items, size_t count)
{
    count = std::min(count, items.size());
    std::vector<T> chosen(count);
    for (size_t i = 0; i < count; i++)
        chosen[i] = items[i * items.size() / count];
    return chosen;
}

inline int noMatch()
{
    std::cout << "The images do not match.\n";
    return NO_MATCH;
}

// CommandLineParser would pass over a misspelt option, and take "--name value" for two arguments.
inline void checkArguments(int argc, char** argv, const std::string& keys)
{
    int images = 0;
    for (const std::string& argument : std::vector<std::string>(argv + 1, argv + argc))
    {
        const size_t equals = argument.find('=');
        if (argument.compare(0, 2, "--") != 0)
            images++;
        else if (equals == std::string::npos ||
                 keys.find("{" + argument.substr(2, equals - 2) + " ") == std::string::npos)
            throw std::runtime_error("cannot use " + argument + "; --help lists each --name=value");
    }
    if (images != 0 && images != 2)
        throw std::runtime_error("give two images, or none for OpenCV's sample images");
}

/** Spreads the values of a deeper image over 8 bits.

Cameras store 10 or 12 bits in 16, and thermal ones use a narrow band, so the type's range says
nothing. The darkest and brightest thousandth are clipped, or one hot pixel would set the scale.
*/
inline cv::Mat toEightBits(const cv::Mat& pixels)
{
    if (pixels.depth() == CV_8U)
        return pixels;
    std::vector<float> values;
    pixels.reshape(1, 1).convertTo(values, CV_32F);
    values.erase(std::remove_if(values.begin(), values.end(),
                                [](float value) { return !std::isfinite(value); }),
                 values.end());
    const auto ranked = [&](size_t rank) -> double {
        std::nth_element(values.begin(), values.begin() + static_cast<ptrdiff_t>(rank),
                         values.end());
        return values[rank];
    };
    cv::Mat bytes = cv::Mat::zeros(pixels.size(), CV_8UC(pixels.channels()));
    if (values.empty())
        return bytes;
    for (const size_t clipped : {values.size() / 1000, size_t(0)}) // stars may be all that there is
    {
        const double low = ranked(clipped), range = ranked(values.size() - 1 - clipped) - low;
        if (range > 0)
        {
            pixels.convertTo(bytes, CV_8U, 255 / range, -low * 255 / range);
            break;
        }
    }
    return bytes;
}

inline Photo readPhoto(const std::string& path, const std::string& sampleName)
{
    Photo photo;
    photo.path = path.empty() ? cv::samples::findFile(sampleName, false, true) : path;
    if (photo.path.empty())
        throw std::runtime_error("cannot find OpenCV's sample image " + sampleName +
                                 "; set OPENCV_SAMPLES_DATA_PATH, or give two images");
    photo.pixels = cv::imread(photo.path, cv::IMREAD_ANYDEPTH | cv::IMREAD_ANYCOLOR);
    if (photo.pixels.empty())
        throw std::runtime_error("cannot read the image " + photo.path);
    photo.image = toEightBits(photo.pixels);
    if (photo.image.channels() == 1)
        cv::cvtColor(photo.image, photo.image, cv::COLOR_GRAY2BGR);
    return photo;
}

//! Reads the command line and the images, and runs the sample's body.
inline int run(int argc, char** argv, const Description& description, int (*body)(const Call&))
{
    const std::string keys = "{help h | | print this help}"
                             "{@image1 | | the first image, by default OpenCV's " +
                             description.image1 +
                             "}{@image2 | | the second image, by default OpenCV's " +
                             description.image2 + "}" + description.keys;
    cv::utils::logging::setLogLevel(cv::utils::logging::LOG_LEVEL_ERROR);
    try
    {
        Call call(argc, argv, keys);
        if (call.has("help"))
        {
            call.about(description.about);
            call.printMessage();
            return DONE;
        }
        checkArguments(argc, argv, keys);
        call.first = readPhoto(call.get<std::string>("@image1"), description.image1);
        call.second = readPhoto(call.get<std::string>("@image2"), description.image2);
        return body(call);
    }
    catch (const cv::Exception& error)
    {
        std::cerr << "Error: " << error.err << "\n";
    }
    catch (const std::runtime_error& error)
    {
        std::cerr << "Error: " << error.what() << "\n";
    }
    return BAD_CALL;
}

} // namespace sample

#endif
