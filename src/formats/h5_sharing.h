/* HDF5 is shared with the host and with other threads. While this thread has a file open, and not during
 * callbacks, HDF5 prints no errors; and one that was built without thread safety serves this thread alone. */
#ifndef TETMC_FORMATS_H5_SHARING_H
#define TETMC_FORMATS_H5_SHARING_H

/* Before a file is opened, and after it is closed or has failed to open. */
void h5_sharing_begin(void);
void h5_sharing_end(void);

#endif
