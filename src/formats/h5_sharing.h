/* HDF5 is shared with the host and with other threads. While this thread has a file open, and not during
 * callbacks, HDF5 prints no errors; and one that was built without thread safety serves this thread alone. */
#ifndef TETMC_FORMATS_H5_SHARING_H
#define TETMC_FORMATS_H5_SHARING_H

/* Around any use of HDF5. h5.h does this from the opening of each file to its closing. */
void h5_sharing_begin(void);
void h5_sharing_end(void);

#endif
