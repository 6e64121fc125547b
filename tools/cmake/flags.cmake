# Compiler and linker options for every target.
set(c_options -Wall -Wextra -Wshadow -fno-semantic-interposition)
set(cuda_options -lineinfo -Xcompiler=-Wall,-Wextra)

# Contraction is off so that every instance of the walk rounds alike; the physics asks for each FMA by name.
list(APPEND c_options -ffp-contract=off -fno-math-errno -fno-trapping-math)
list(APPEND cuda_options --fmad=false --ftz=true -Xcompiler=-ffp-contract=off)

if(TETMC_WERROR)
  list(APPEND c_options -Werror)
  list(APPEND cuda_options --Werror=all-warnings)
endif()

if(TETMC_SANITIZE OR TETMC_FUZZ)
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow)
  list(APPEND c_options ${sanitizers} -fno-sanitize-recover=all -fno-omit-frame-pointer -O1 -g1 -UNDEBUG)
  add_link_options(${sanitizers})
endif()
if(TETMC_FUZZ)
  list(APPEND c_options -fsanitize=fuzzer-no-link -O0) # A short pass takes less time than optimising it would.
endif()

add_compile_options("$<$<COMPILE_LANGUAGE:C>:${c_options}>" "$<$<COMPILE_LANGUAGE:CUDA>:${cuda_options}>")
add_link_options(LINKER:--as-needed)
if(TETMC_HAS_CUDA)
  add_link_options(-static-libstdc++ -static-libgcc)
endif()
