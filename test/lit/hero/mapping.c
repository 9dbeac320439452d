// The device data environment follows OpenMP's rules.
// RUN: taffo --board hero -O1 %s -o %t && %t | FileCheck %s

#include <hero-target.h>
#include <stdio.h>

#pragma omp declare target
int counter = 10;
int *window;
HERO_L1_DATA int near[2] = {1, 2};
#pragma omp end declare target
int linked[4] = {1, 2, 3, 4};
#pragma omp declare target link(linked)

struct Record {
  int before, values[4];
  double weight;
};

static void mapTypes(void) {
  int in = 1, out = 2, both = 3, scratch = 4, copied[2] = {5, 6};
#pragma omp target map(to : in) map(from : out) map(both) map(alloc : scratch) \
    firstprivate(copied)
  {
    scratch = in + copied[1];
    out = scratch;
    both += in;
    in = copied[0] = 99;
  }
  // CHECK: types 1 7 4 4 5
  printf("types %d %d %d %d %d\n", in, out, both, scratch, copied[0]);
}

static void references(void) {
  int a[8] = {1}, seen = 0;
#pragma omp target enter data map(to : a)
#pragma omp target data map(a)
  {
    a[0] = 2;
#pragma omp target map(a) map(from : seen)
    seen = a[0]++ * 10;
  }
  // CHECK-NEXT: present 10 2 1
  printf("present %d %d %d\n", seen, a[0],
         omp_target_is_present(a, omp_get_default_device()));
  a[0] = 5;
#pragma omp target map(always, to : a[0 : 1])
  a[7] = ++a[0];
#pragma omp target update from(a[7 : 1])
  printf("update %d %d\n", a[0], a[7]);
  // CHECK-NEXT: update 5 6
#pragma omp target enter data map(alloc : a)
#pragma omp target exit data map(release : a)
#pragma omp target exit data map(from : a)
  printf("last %d\n", a[0]);
  // CHECK-NEXT: last 6
#pragma omp target enter data map(to : a)
#pragma omp target enter data map(to : a)
#pragma omp target exit data map(delete : a)
  // CHECK-NEXT: deleted 0
  printf("deleted %d\n", omp_target_is_present(a, omp_get_default_device()));
}

static void sections(void) {
  int a[10] = {0}, *p = a, *inner = a + 5, grid[4][6] = {{0}};
#pragma omp target data map(p[4 : 3])
#pragma omp target
  p[4] = 1, *inner = 2;
  // CHECK-NEXT: sections 1 2
  printf("sections %d %d\n", a[4], a[5]);

#pragma omp target data map(to : grid)
  {
#pragma omp target
    for (int i = 0; i < 24; i++)
      grid[i / 6][i % 6] = 1;
#pragma omp target update from(grid[1 : 2 : 2][1 : 2 : 3])
  }
  // CHECK-NEXT: strided 000000 010010 000000 010010
  printf("strided");
  for (int i = 0; i < 24; i++)
    printf(i % 6 ? "%d" : " %d", grid[i / 6][i % 6]);

  struct Record r = {1, {2, 3, 4, 5}, 0.5};
#pragma omp target map(to : r.weight) map(r.values[1 : 2])
  r.values[2] = r.values[1] / r.weight, r.weight = 9;
  // CHECK-NEXT: members 1 6 0.5
  printf("\nmembers %d %d %g\n", r.before, r.values[2], r.weight);
}

static void globals(void) {
  int data[3] = {7, 8, 9};
  window = data;
  counter = 20;
#pragma omp target map(linked) map(window[0 : 3])
  linked[3] = counter++ + near[1] + window[2]++;
  // CHECK-NEXT: globals 20 21 10 1
  printf("globals %d %d %d %d\n", counter, linked[3], data[2], window == data);
#pragma omp target update from(counter)
  // CHECK-NEXT: counter 11
  printf("counter %d\n", counter);
}

static void deviceMemory(void) {
  int device = omp_get_default_device(), host = omp_get_initial_device();
  int value = 4, *remote = omp_target_alloc(sizeof value, device);
  omp_target_memcpy(remote, &value, sizeof value, 0, 0, device, host);
#pragma omp target is_device_ptr(remote)
  *remote *= 3;
  int *p = &value;
#pragma omp target data map(p[0 : 1]) use_device_ptr(p)
  omp_target_memcpy(p, remote, sizeof value, 0, 0, device, device);
  omp_target_free(remote, device);
  // CHECK-NEXT: allocated 12
  printf("allocated %d\n", value);
}

static int runsOnHost(int device, int offload) {
  int onHost = -1;
#pragma omp target device(device) if (offload) map(from : onHost)
  onHost = omp_is_initial_device();
  return onHost;
}

static void devices(void) {
  // CHECK-NEXT: devices 0 0 1 1
  printf("devices %d %d %d %d\n", runsOnHost(BIGPULP_SVM, 1),
         runsOnHost(BIGPULP_MEMCPY, 1), runsOnHost(HOST, 1),
         runsOnHost(BIGPULP_MEMCPY, 0));

  // With shared memory, each side sees the other's stores at once.
  static const int step[1] = {3};
  int shared[1] = {1};
  omp_set_default_device(BIGPULP_SVM);
#pragma omp target data map(to : shared, step)
  {
    shared[0] = 2;
#pragma omp target nowait
    shared[0] *= step[0];
#pragma omp taskwait
    // CHECK-NEXT: shared 6
    printf("shared %d\n", shared[0]);
  }
}

int main(void) {
  mapTypes();
  references();
  sections();
  globals();
  deviceMemory();
  devices();
}
